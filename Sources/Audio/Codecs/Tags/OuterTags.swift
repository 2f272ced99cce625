import Model
import Platform

/// The tags that surround a file's own content: ID3v2 in front, and behind it any pile of ID3, APE and Lyrics3.
struct OuterTags {
    /// The block with longer fields that may stand before an ID3v1 tag. It is not read.
    private static let extendedID3v1Magic: Bytes = "TAG+"
    private static let extendedID3v1Size: Int = 227
    private static let lyricsStart: Bytes = "LYRICSBEGIN"
    /// Version 1 of Lyrics3 states no size, and has only a limit.
    private static let lyrics1End: Bytes = "LYRICSEND"
    private static let lyrics1SizeLimit: Int = 5120
    /// Version 2 states its size in six digits before this mark.
    private static let lyrics2End: Bytes = "LYRICS200"
    private static let lyrics2SizeDigits: Int = 6

    /// The part of the file that is no tag.
    private(set) var content: Range<Int>
    private(set) var id3v2: [ID3v2]
    private var ape: [APETag] = []
    private var id3v1: ID3v1?

    init(of file: AudioFile) throws {
        content = file.contentStart..<file.source.size
        id3v2 = file.leadingTags
        for _ in 0..<TagLimits.tagsPerEnd {
            let start = try takeLastTag(from: file.source)
            guard let start, content.contains(start) else { break }
            content = content.lowerBound..<start
        }
    }

    /// ID3v1 counts least, since its fields are cut short.
    func tags() throws -> Tags {
        let tags = Tags(merging: try id3v2.map { try $0.tags() } + ape.map { try $0.tags() })
        return id3v1?.completing(tags) ?? tags
    }

    func loudness() throws -> Loudness { Loudness(comments: try comments(), id3: id3v2) }

    func comments() throws -> [Comment] { try id3v2.flatMap { try $0.comments() } + ape.flatMap { try $0.comments() } }

    func offerPictures(to choice: inout PictureChoice) throws {
        for tag in id3v2 { try tag.offerPictures(to: &choice) }
        for tag in ape { try tag.offerPictures(to: &choice) }
    }

    /// Notes the tag that ends the content, if there is one, and returns where it starts.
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
        guard let tag = ID3v1(tail, text: source.text) else { return nil }
        id3v1 = id3v1 ?? tag
        let start = end - ID3v1.size
        let extendedStart = start - Self.extendedID3v1Size
        return try source.matches(Self.extendedID3v1Magic, at: extendedStart) ? extendedStart : start
    }

    private func startOfLyrics(endingWith tail: Bytes, in source: ByteSource) throws -> Int? {
        if tail.hasSuffix(Self.lyrics2End) {
            let footerSize = Self.lyrics2SizeDigits + Self.lyrics2End.count
            let digits = tail.part(from: tail.count - footerSize, count: Self.lyrics2SizeDigits)
            guard let size = digits.leadingInteger else { return nil }
            let start = content.upperBound - footerSize - size
            return try source.matches(Self.lyricsStart, at: start) ? start : nil
        }
        guard tail.hasSuffix(Self.lyrics1End) else { return nil }
        let range = content.suffix(Self.lyrics1SizeLimit)
        return try source.read(range, limit: range.count).offset(of: Self.lyricsStart).map { range.lowerBound + $0 }
    }
}
