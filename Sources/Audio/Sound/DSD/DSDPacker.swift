import Model

/// Gathers the bytes of DSD into a card's words, which are little-endian and have the oldest bit highest.
struct DSDPacker {
    private let width: Int
    private let channels: Int
    /// What does not fill a word yet. The next song completes it, so that nothing comes between the two.
    private var rest: [UInt8] = []

    init(words format: AudioFormat) {
        width = format.sample.byteCount
        channels = format.channels
    }

    mutating func append(_ dsd: ArraySlice<UInt8>, into bytes: inout [UInt8]) {
        rest += dsd
        let frameBytes = width * channels
        let count = rest.count - rest.count % frameBytes
        let start = bytes.count
        bytes += repeatElement(0, count: count)
        var target = bytes.mutableSpan
        for age in 0..<width {
            for channel in 0..<channels {
                let from = age * channels + channel
                let to = start + channel * width + width - 1 - age
                for frame in stride(from: 0, to: count, by: frameBytes) { target[frame + to] = rest[frame + from] }
            }
        }
        rest.removeFirst(count)
    }

    /// Fills up the last word with silence.
    mutating func flush(into bytes: inout [UInt8]) {
        guard !rest.isEmpty else { return }
        append(ArraySlice(repeating: DSDTransport.silence, count: width * channels - rest.count), into: &bytes)
    }

    mutating func discard() { rest = [] }
}
