import Platform

/// An open file of any format, with the ID3v2 tags that programs put in front of all of them.
struct AudioFile {
    let name: Bytes
    let source: ByteSource
    let leadingTags: [ID3v2]

    init(path: FilePath) throws { try self.init(name: path.bytes, source: ByteSource(path: path)) }

    init(name: Bytes, source: ByteSource) throws {
        var tags: [ID3v2] = []
        while tags.count < TagLimits.tagsPerEnd, let tag = try ID3v2(in: source, at: tags.last?.end ?? 0) {
            tags.append(tag)
        }
        (self.name, self.source, leadingTags) = (name, source, tags)
    }

    var contentStart: Int { leadingTags.last?.end ?? 0 }
}
