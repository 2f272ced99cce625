import Model
import Platform

/// An open file of any format, with the ID3v2 tags that programs put in front of all of them.
struct AudioFile {
    /// The file's path, or its address without a query.
    let name: URI
    let source: ByteSource
    let leadingTags: [ID3v2]
    /// Where the format's own bytes start.
    let contentStart: Int
    /// The length that a scan has found, which spares a decoder from counting.
    var knownDuration: TimeSpan?

    init(path: FilePath) throws { try self.init(name: URI(path.bytes), source: ByteSource(path: path)) }

    init(name: URI, source: ByteSource) throws {
        var tags: [ID3v2] = []
        while tags.count < TagLimits.tagsPerEnd, let tag = try ID3v2(in: source, at: tags.last?.end ?? 0) {
            tags.append(tag)
        }
        self.name = name
        self.source = source
        leadingTags = tags
        contentStart = try Self.startOfContent(in: source, after: tags.last?.end ?? 0)
    }

    /// Whether each jump in it costs a request.
    var isRemote: Bool { name.isRemote }

    /// The format's own tags, completed by the leading ones.
    func tags(completing own: Tags?) throws -> Tags {
        try Tags(merging: [own ?? Tags()] + leadingTags.map { try $0.tags() })
    }

    /// Taggers leave padding outside their tags. Formats without such a mark find their own start.
    private static func startOfContent(in source: ByteSource, after tags: Int) throws -> Int {
        guard try source.matches("\0\0\0\0", at: tags) else { return tags }
        let start = tags + (try source.read(at: tags, count: TagLimits.textBytes).prefix { $0 == 0 }.count)
        let isMarked = try [FLACStream.magic, OggPage.magic, "wvpk"].contains { try source.matches($0, at: start) }
        return isMarked ? start : tags
    }
}
