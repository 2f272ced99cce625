import FFmpeg
import Model
import Platform

extension AudioReader {
    /// How much of a song is fingerprinted: as much as AcoustID's own tools listen to.
    private static let fingerprintLength: TimeSpan = .seconds(120)

    /// The Chromaprint fingerprint of the start of a song.
    public static func fingerprint(at location: AudioLocation, range: TimeRange) throws -> Bytes {
        // A live stream gives its two minutes in two minutes.
        let network = NetworkAccess(timeLimit: fingerprintLength + requestTimeLimit)
        let decoder = try openDecoder(at: location, over: network)
        let format = decoder.format
        let chromaprint = try Chromaprint(rate: format.rate, channels: format.channels)
        if range.start > .zero { try decoder.seek(toFrame: format.frames(seconds: range.start.seconds)) }

        let length = range.end.map { min($0 - range.start, fingerprintLength) } ?? fingerprintLength
        var samplesWanted = format.frames(seconds: length.seconds) * format.channels
        var samples: [Double] = []
        while samplesWanted > 0 {
            let hasMore = try decoder.read(into: &samples)
            guard hasMore, decoder.format == format else { break }
            try chromaprint.feed(samples.prefix(samplesWanted).map { Int16(clamping: Int(saturating: $0 * 0x1p15)) })
            samplesWanted -= samples.count
        }
        return try chromaprint.finish()
    }
}
