import Model
import Platform

/// The tags that surround a file's own content: ID3v2 in front, and behind it any pile of ID3, APE and Lyrics3.
struct OuterTags {
    private static let extendedID3v1: (magic: Bytes, size: Int) = ("TAG+", 227)
    private static let lyricsStart: Bytes = "LYRICSBEGIN"
    private static let lyricsEnds: (v1: Bytes, v2: Bytes) = ("LYRICSEND", "LYRICS200")

    /// The part of the file that is no tag.
    private(set) var content: Range<Int>
    private var id3v2: [ID3v2]
    private var ape: [APETag] = []
    private var id3v1: ID3v1?

    init(of file: AudioFile) throws {
        content = file.contentStart..<file.source.size
        id3v2 = file.leadingTags
        for _ in 0..<TagLimits.tagsPerEnd {
            guard let start = try takeLastTag(from: file.source), content.contains(start) else { break }
            content = content.lowerBound..<start
        }
    }

    /// ID3v1 counts only where there is nothing else, since its fields are cut short and its genre is often a default.
    func tags() throws -> Tags {
        let tags = Tags(merging: try id3v2.map { try $0.tags() } + ape.map { try $0.tags() })
        return tags.isEmpty ? id3v1?.tags ?? tags : tags
    }

    func comments() throws -> [Comment] { try id3v2.flatMap { try $0.comments() } + ape.flatMap { try $0.comments() } }

    func offerPictures(to choice: inout PictureChoice) throws {
        for tag in id3v2 { try tag.offerPictures(to: &choice) }
        for tag in ape { try tag.offerPictures(to: &choice) }
    }

    /// Returns where the tag that ends the content starts.
    private mutating func takeLastTag(from source: ByteSource) throws -> Int? {
        let end = content.upperBound
        // The longest look comes first, so that one system call serves them all.
        let tail = try source.read(content.suffix(ID3v1.size), limit: ID3v1.size)
        if let tag = try APETag(in: source, endingAt: end) {
            ape.append(tag)
            return tag.start
        }
        if let tag = try ID3v2(in: source, endingAt: end) {
            id3v2.append(tag)
            return tag.start
        }
        if let start = try startOfLyrics(endingWith: tail, in: source) { return start }
        guard let tag = ID3v1(tail) else { return nil }
        id3v1 = id3v1 ?? tag
        let (magic, size) = Self.extendedID3v1
        let start = end - ID3v1.size
        return try source.read(at: start - size, count: magic.count) == magic ? start - size : start
    }

    private func startOfLyrics(endingWith tail: Bytes, in source: ByteSource) throws -> Int? {
        if tail.hasSuffix(Self.lyricsEnds.v2), let size = tail.part(from: tail.count - 15, count: 6).leadingInteger {
            let start = content.upperBound - 15 - size
            return try source.read(at: start, count: Self.lyricsStart.count) == Self.lyricsStart ? start : nil
        }
        guard tail.hasSuffix(Self.lyricsEnds.v1) else { return nil }
        // Version 1 states no size, only a limit.
        let range = content.suffix(5120)
        return try source.read(range, limit: range.count).offset(of: Self.lyricsStart).map { range.lowerBound + $0 }
    }
}
