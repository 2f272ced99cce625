import Model

/// Plays a remote file, and tells its tags, which no scan has read.
final class RemoteFileDecoder: Decoder {
    private let decoder: any Decoder
    private var untoldTags: Tags?

    init(_ decoder: any Decoder, tags: Tags) {
        self.decoder = decoder
        untoldTags = tags.isEmpty ? nil : tags
    }

    var format: AudioFormat { decoder.format }
    var frameCount: Int? { decoder.frameCount }
    var bitrate: Int { decoder.bitrate }
    var loudness: Loudness { decoder.loudness }
    var damage: String? { decoder.damage }
    var hasDSD: Bool { decoder.hasDSD }
    var dsd: ArraySlice<UInt8> { decoder.dsd }

    func read(into samples: inout [Double]) throws -> Bool { try decoder.read(into: &samples) }

    func seek(toFrame frame: Int) throws { try decoder.seek(toFrame: frame) }

    func takeStreamTags() -> Tags? {
        let first = untoldTags.take()
        return decoder.takeStreamTags() ?? first
    }
}
