import Platform

/// A song's disc and track as its file spells them, such as `B2` or `1-07`. Its tags keep only a leading number.
public struct Numbering: Sendable {
    public let disc: Bytes?
    public let track: Bytes?

    public init(ofFileAt path: FilePath) throws {
        let file = try AudioFile(path: path)
        let codec = try AudioReader.codec(for: file)
        let id3 = codec is FFmpegCodec ? try Container(of: file).id3 + file.leadingTags : file.leadingTags
        let items = try id3.flatMap { try $0.numbering() } + codec.comments(of: file)
        func value(_ names: Bytes...) -> Bytes? {
            items.first { names.contains($0.key.lowercasedASCII) }?.value.trimmed.first(64)
        }
        (disc, track) = (value("disc", "discnumber"), value("track", "tracknumber"))
    }
}
