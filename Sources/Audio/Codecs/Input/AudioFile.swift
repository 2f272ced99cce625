import Model
import Platform

/// An open file of any format, with the ID3v2 tags that programs put in front of all of them.
struct AudioFile {
    /// The file's path, or its address without a query.
    let name: URI
    let source: ByteSource
    let leadingTags: [ID3v2]

    init(path: FilePath) throws { try self.init(name: URI(path.bytes), source: ByteSource(path: path)) }

    init(name: URI, source: ByteSource) throws {
        var tags: [ID3v2] = []
        while tags.count < TagLimits.tagsPerEnd, let tag = try ID3v2(in: source, at: tags.last?.end ?? 0) {
            tags.append(tag)
        }
        self.name = name
        self.source = source
        leadingTags = tags
    }

    /// Whether each jump in it costs a request.
    var isRemote: Bool { name.isRemote }

    /// Where the format's own bytes start.
    var contentStart: Int { leadingTags.last?.end ?? 0 }

    /// The format's own tags, completed by the leading ones.
    func tags(completing own: Tags?) throws -> Tags {
        try Tags(merging: [own ?? Tags()] + leadingTags.map { try $0.tags() })
    }
}
