import FFmpeg
import Model
import Platform

extension AudioReader {
    /// As much as AcoustID's own tools listen to.
    private static let fingerprintSeconds: Double = 120

    /// The Chromaprint fingerprint of the start of a song.
    public static func fingerprint(at location: AudioLocation, range: TimeRange) throws -> Bytes {
        // A live stream gives its two minutes in two minutes.
        let decoder = try openDecoder(at: location, isCancelled: deadline(in: fingerprintSeconds + requestSeconds))
        let format = decoder.format
        let printer = try Chromaprint(rate: format.rate, channels: format.channels)
        let start = range.start.seconds
        let seconds = min(fingerprintSeconds, range.end.map { $0.seconds - start } ?? .infinity)
        if start > 0 { try decoder.seek(toFrame: format.frames(seconds: start)) }
        var (wanted, samples) = (format.frames(seconds: seconds) * format.channels, [Double]())
        while wanted > 0, try decoder.read(into: &samples), decoder.format == format {
            try printer.feed(samples.prefix(wanted).map { Int16(clamping: Int(saturating: $0 * 32768)) })
            wanted -= samples.count
        }
        return try printer.finish()
    }
}
