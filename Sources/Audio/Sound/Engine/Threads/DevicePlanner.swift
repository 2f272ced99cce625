import Model

/// What a device is asked to play.
struct DeviceRequest: Equatable {
    let format: AudioFormat
    /// The DSD to try first, named by the format that it was decoded to.
    let dsd: AudioFormat?
}

/// Works out what an output needs of its device for each block of sound.
struct DevicePlanner {
    /// `volume_normalization` comes before the output's own.
    let filters: [Filter]
    let settings: SoundSettings

    private let output: Output
    /// What the filters made of the last format. Finding out means setting them up.
    private var lastFiltering: (input: AudioFormat, output: AudioFormat)?

    init(output: Output, settings: SoundSettings) {
        self.output = output
        self.settings = settings
        filters = (settings.normalizesVolume ? [.normalization] : []) + output.filters
    }

    /// The format in which a block goes into the filters.
    func filterInput(for block: DecodedBlock) -> AudioFormat { settings.format.applied(to: block.format) }

    mutating func request(for block: DecodedBlock) -> DeviceRequest {
        let input = filterInput(for: block)
        if lastFiltering?.input != input { lastFiltering = (input, FilterChain(filters, for: input).outputFormat) }
        let triesDSD = !block.dsd.isEmpty && output.admits(dsd: block.format, under: settings)
        return DeviceRequest(
            format: output.format.applied(to: lastFiltering?.output ?? input), dsd: triesDSD ? block.format : nil)
    }
}
