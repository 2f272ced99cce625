import Glibc
import Model
import Platform
import Testing

@testable import Codecs

/// A temporary folder in which the reference tools make audio files.
final class Studio {
    private let folder = "/tmp/nightjar-codecs-\(UInt64.random(in: 0 ... .max))"

    init(_ script: String = "") throws {
        try Files.makeFolders(FilePath(Bytes(folder)))
        try run(script)
    }

    deinit { Files.removeTree(FilePath(Bytes(folder))) }

    func run(_ script: String) throws {
        try #require(system("set -e; cd \(folder); \(script)") == 0, "\(script)")
    }

    func path(_ name: String) -> FilePath { FilePath(Bytes(folder)) / Bytes(name) }
    func file(_ name: String) -> AudioLocation { .file(path(name)) }
    func read(_ name: String) throws -> Bytes { try Files.read(path(name), limit: 1 << 26) }
    func decoder(_ name: String) throws -> any Codecs.Decoder { try AudioReader.openDecoder(at: file(name)) { false } }

    /// Signed little-endian samples, scaled as a decoder does.
    func samples(_ name: String, bits: Int) throws -> [Double] {
        let raw = try read(name)
        return stride(from: 0, to: raw.count, by: bits / 8).map {
            Double(raw.littleEndian(at: $0, width: bits / 8) << (64 - bits)) / 0x1p63
        }
    }

    /// A second of noise as `a.wav`, `a.mp3` and `a.flac`.
    static let second = """
        sox -R -n -r44100 -c2 -b16 a.wav synth 1 pinknoise vol 0.5; lame --quiet a.wav a.mp3
        flac -s --no-padding a.wav;
        """
}

extension Codecs.Decoder {
    func readAll() throws -> [Double] {
        var all: [Double] = []
        var part: [Double] = []
        while try read(into: &part) { all += part }
        return all
    }
}

func inMemory(_ content: Bytes, name: Bytes = "a.mp3") throws -> (codec: any Codec, file: AudioFile) {
    let file = try AudioFile(name: URI(name), source: ByteSource(content))
    return (try AudioReader.codec(for: file), file)
}

func metadata(_ content: Bytes) throws -> SongMetadata {
    let (codec, file) = try inMemory(content)
    return try codec.metadata(of: file)
}

func lines(_ content: Bytes) throws -> [String] {
    try metadata(content).tags.map { "\($0.tag.protocolName): \($0.value)" }
}

/// Files and tags, byte by byte.
enum Make {
    /// Ten silent MP3 packets.
    static let audio = Array(repeating: Bytes([0xFF, 0xFB, 0x94, 0]) + zeros(380), count: 10).joined(by: "")
    static let jpeg = Bytes([0xFF, 0xD8, 0xFF, 0xE0, 0xFF, 0, 1])

    static func zeros(_ count: Int) -> Bytes { Bytes([UInt8](repeating: 0, count: count)) }
    static func little(_ value: Int) -> Bytes { Bytes(packing: [UInt32(value)]) }
    static func big(_ value: Int, width: Int = 4) -> Bytes {
        Bytes(little(value).first(width).array.reversed() as Array)
    }
    static func syncSafe(_ value: Int) -> Bytes { Bytes([21, 14, 7, 0].map { UInt8(value >> $0 & 127) }) }
    static func utf16(_ text: String) -> Bytes { Bytes(packing: Array(text.utf16)) }
    static func unsynchronised(_ bytes: Bytes) -> Bytes { Bytes(bytes.array.flatMap { $0 == 0xFF ? [$0, 0] : [$0] }) }

    static func frame(_ id: Bytes, _ body: Bytes, version: UInt8 = 4, flags: UInt8 = 0) -> Bytes {
        if version == 2 { return id + big(body.count, width: 3) + body }
        return [id, version == 3 ? big(body.count) : syncSafe(body.count), Bytes([0, flags]), body].joined(by: "")
    }

    static func id3(_ frames: [Bytes], version: UInt8 = 4, flags: UInt8 = 0) -> Bytes {
        let body = frames.joined(by: "")
        let fields = Bytes([version, 0, flags]) + syncSafe(body.count)
        return "ID3\(fields)\(body)" + (flags & 0x10 != 0 ? "3DI\(fields)" : "")
    }

    static let id3v1: Bytes = "TAGOld\(zeros(27))Band\(zeros(56))1990\(zeros(29))\u{5}\u{11}"

    static func ape(_ items: [(Bytes, Bytes)]) -> Bytes {
        let body = items.map { "\(little($1.count))\(little($0.hasPrefix("Cover") ? 2 : 0))\($0)\0\($1)" as Bytes }
            .joined(by: "")
        return "\(body)APETAGEX\(little(2000))\(little(body.count + 32))\(little(items.count))\(zeros(12))"
    }

    static func flac(_ comments: [Bytes], pictures: [(kind: Int, data: Bytes)] = []) -> Bytes {
        let info = zeros(10) + Bytes([0x0A, 0xC4, 0x42, 0xF0]) + big(66150) + zeros(16)
        let list = zeros(4) + little(comments.count) + comments.map { little($0.count) + $0 }.joined(by: "")
        let blocks = pictures.map { "\(big($0.kind))\(zeros(24))\(big($0.data.count))\($0.data)" as Bytes }
            .map { "\u{6}\(big($0.count, width: 3))\($0)" as Bytes }.joined(by: "")
        return "fLaC\(big(34))\(info)\(blocks)\(Bytes([0x84]))\(big(list.count, width: 3))\(list)audio"
    }
}
