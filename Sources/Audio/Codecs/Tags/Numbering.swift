import Platform

/// A song's disc and track as its file spells them, such as `B2` or `1-07`. Its tags keep only a leading number.
public struct Numbering: Sendable {
    private static let lengthLimit: Int = 64

    public let disc: Bytes?
    public let track: Bytes?

    public init(ofFileAt path: FilePath) throws {
        let file = try AudioFile(path: path)
        let codec = try AudioReader.codec(for: file)
        let innerTags = codec is FFmpegCodec ? try TagLocator(of: file).id3 : []
        let items = try (innerTags + file.leadingTags).flatMap { try $0.numbering() } + codec.comments(of: file)
        func value(named names: Bytes...) -> Bytes? {
            items.first { names.contains($0.key.lowercasedASCII) }?.value.trimmed.first(Self.lengthLimit)
        }
        disc = value(named: "disc", "discnumber")
        track = value(named: "track", "tracknumber")
    }
}
