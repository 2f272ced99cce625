import Model
import Platform

/// Where a file that FFmpeg decodes keeps its tags and its audio. FFmpeg's own reading of tags keeps one value of
/// each and drops most of those that MusicBrainz writes.
struct Container {
    /// Text items, under the names of Vorbis comments where there is one.
    var items: [Comment] = []
    var id3: [ID3v2] = []
    /// Pictures are loaded only when asked for.
    var pictures: [() throws -> EmbeddedPicture?] = []
    /// The bytes that no tagger changes. Nil for a container that only FFmpeg can read.
    var audio: Range<Int>?
    /// In seconds, without the encoder's delay and padding, where FFmpeg does not know it as well.
    var exactDuration: Double?
    /// In seconds, where the audio may run a little longer or shorter.
    var statedDuration: Double?
    /// The frames of delay that FFmpeg leaves in.
    var delay: Int = 0
    /// What FFmpeg gets to see.
    private(set) var content: Range<Int>
    private(set) var outer: OuterTags?

    let source: ByteSource

    init(of file: AudioFile) throws {
        (source, content) = (file.source, file.contentStart..<file.source.size)
        let start = try source.read(content, limit: 64)
        switch start.first(4) {
        case "RIFF", "RF64", "BW64": try readChunks(.riff)
        case "FORM": try readChunks(.aiff)
        case "FRM8": try readChunks(.dsdiff)
        case "DSD ": try readDSF(header: start)
        case Self.asfMagic: try readASF()
        case _ where start.matches("ftyp", at: 4): try readMP4()
        case Self.matroskaMagic, "caff", "riff": break
        default:
            let outer = try OuterTags(of: file)
            (self.outer, content, audio) = (outer, outer.content, outer.content)
            readMusepack(header: start)
        }
        if outer == nil { id3 += file.leadingTags }
    }

    static let matroskaMagic: Bytes = Bytes([0x1A, 0x45, 0xDF, 0xA3])

    func tags() throws -> Tags {
        Tags(merging: try [Tags(named: items)] + id3.map { try $0.tags() } + [outer?.tags() ?? Tags()])
    }

    func comments() throws -> [Comment] { try items + id3.flatMap { try $0.comments() } + (outer?.comments() ?? []) }

    func offerPictures(to choice: inout PictureChoice) throws {
        for picture in pictures { try choice.consider(picture) }
        for tag in id3 { try tag.offerPictures(to: &choice) }
        try outer?.offerPictures(to: &choice)
    }

    private mutating func readDSF(header: Bytes) throws {
        let (tag, rate) = (header.littleEndian(at: 20, width: 6), header.littleEndian(at: 56, width: 4))
        let fields = try source.read(content.dropFirst(64), limit: 28)
        audio = content.dropFirst(80).prefix(fields.littleEndian(at: 20, width: 6))
        if rate > 0 { exactDuration = Double(fields.littleEndian(at: 0, width: 5)) / Double(rate) }
        if tag > 0, let found = try ID3v2(in: source, at: content.lowerBound + tag) { id3.append(found) }
    }

    /// Versions 7 and 8.
    private mutating func readMusepack(header: Bytes) {
        let (rates, filterDelay) = ([44100.0, 48000, 37800, 32000], 481)
        if header.hasPrefix("MP+") {
            let (packets, ending) = (header.littleEndian(at: 4, width: 4), header.littleEndian(at: 20, width: 4))
            let last = ending >> 20 & 0x7FF
            let unused = ending >> 31 == 0 ? filterDelay : last == 0 ? 0 : 1152 - last
            delay = filterDelay
            exactDuration = Double(max(0, packets * 1152 - unused)) / rates[Int(header.byte(at: 10) & 3)]
        } else if header.hasPrefix("MPCKSH") {
            // After a size, a checksum and a version come two counts, with seven bits to the byte.
            var offset = 12
            func count() -> Int {
                var value = 0
                repeat {
                    value = (value << 7 | Int(header.byte(at: offset) & 0x7F)) & 0xFF_FFFF_FFFF
                    offset += 1
                } while header.byte(at: offset - 1) >= 0x80
                return value
            }
            let (total, silence) = (count(), count())
            delay = filterDelay + silence
            if total > silence {
                exactDuration = Double(total - silence) / rates[Int(header.byte(at: offset) >> 5 & 3)]
            }
        }
    }
}
