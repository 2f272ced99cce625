import Model
import Platform

/// Where a file that FFmpeg decodes keeps its tags and its audio. FFmpeg's own reading of tags keeps one value of
/// each and drops most of those that MusicBrainz writes.
///
/// Each kind of container has its reader in an extension, which fills in these properties.
struct TagLocator {
    static let matroskaMagic: Bytes = Bytes([0x1A, 0x45, 0xDF, 0xA3])
    /// Enough of a file's start to tell its kind, and for Musepack's header.
    private static let openingSize: Int = 64

    var source: ByteSource
    /// Text items, under the names of Vorbis comments where there is one.
    var items: [Comment] = []
    var id3: [ID3v2] = []
    /// Whether ID3 counts for more than `items`, as it does where those have no encoding.
    var prefersID3: Bool = false
    /// A way to load each picture, which is done only when one is asked for.
    var pictures: [() throws -> EmbeddedPicture?] = []
    /// The bytes that no tagger changes. Nil for a container that only FFmpeg can read.
    var audio: Range<Int>?
    /// The length without the encoder's delay and padding, where FFmpeg does not know it as well.
    var exactSeconds: Double?
    /// The length that the container states, where the audio may run a little longer or shorter.
    var statedSeconds: Double?
    /// The frames of delay that FFmpeg leaves in.
    private(set) var delay: Int = 0
    /// The gain that the audio's own header states.
    private var headerGain: ReplayGain = ReplayGain()
    /// The part of the file that FFmpeg gets to see.
    private(set) var content: Range<Int>
    /// The tags around audio that has no container. Nil for a container.
    private(set) var outerTags: OuterTags?

    init(of file: AudioFile) throws {
        source = file.source
        content = file.contentStart..<file.source.size
        let opening = try source.read(content, limit: Self.openingSize)
        switch opening.first(4) {
        case "RIFF", "RF64", "BW64": try readChunks(.riff)
        case "FORM":
            if opening.bigEndian(at: 4, width: 4) == 0 { try fillInAIFFSizes() }
            try readChunks(.aiff)
        case "FRM8": try readChunks(.dsdiff)
        case "DSD ": try readDSF()
        case Self.asfMagic: try readASF()
        case _ where MP4Box.startsFile(opening): try readMP4()
        // Matroska, CAF and Wave64 are left to FFmpeg.
        case Self.matroskaMagic, "caff", "riff": break
        default: try readBareAudio(of: file, opening: opening)
        }
        if outerTags == nil { id3 += file.leadingTags }
    }

    /// Whether the container was understood here. If not, its tags are taken from FFmpeg.
    var isUnderstood: Bool { audio != nil }
    var hasRoomForItems: Bool { items.count + pictures.count < TagLimits.itemsPerTag }

    func tags() throws -> Tags {
        let own = [Tags(named: items)]
        let added = try id3.map { try $0.tags() }
        return Tags(merging: try (prefersID3 ? added + own : own + added) + [outerTags?.tags() ?? Tags()])
    }

    func loudness() throws -> Loudness {
        var loudness = try outerTags?.loudness() ?? Loudness(comments: comments(), id3: id3)
        loudness.gain = loudness.gain.or(headerGain)
        return loudness
    }

    func comments() throws -> [Comment] {
        try items + id3.flatMap { try $0.comments() } + (outerTags?.comments() ?? [])
    }

    func offerPictures(to choice: inout PictureChoice) throws {
        for picture in pictures { try choice.consider(picture) }
        for tag in id3 { try tag.offerPictures(to: &choice) }
        try outerTags?.offerPictures(to: &choice)
    }

    /// Reads a format that has its tags around it, such as raw AAC, WavPack or Musepack.
    private mutating func readBareAudio(of file: AudioFile, opening: Bytes) throws {
        let tags = try OuterTags(of: file)
        outerTags = tags
        content = tags.content
        audio = tags.content
        if let musepack = MusepackHeader(opening) {
            delay = musepack.delay
            exactSeconds = musepack.seconds
            headerGain = musepack.gain
        }
    }

    /// Reads DSF, whose chunks stand at fixed places. The first says where the ID3 tag is.
    private mutating func readDSF() throws {
        let dataChunkStart = 80
        let header = try source.read(content, limit: dataChunkStart + 12)
        let tagOffset = header.littleEndian(at: 20, width: 6)
        let bitsPerSecond = header.littleEndian(at: 56, width: 4)
        let bitsPerChannel = header.littleEndian(at: 64, width: 5)
        let dataChunkSize = header.littleEndian(at: dataChunkStart + 4, width: 6)
        audio = content.dropFirst(dataChunkStart).prefix(dataChunkSize)
        if bitsPerSecond > 0 { exactSeconds = Double(bitsPerChannel) / Double(bitsPerSecond) }
        if tagOffset > 0, let tag = try ID3v2(in: source, at: content.lowerBound + tagOffset) { id3.append(tag) }
    }
}
