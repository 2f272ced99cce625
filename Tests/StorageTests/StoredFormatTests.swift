import Model
import Platform
import Testing

@testable import Repositories

/// Known answers for the bytes that are stored. Files that earlier versions wrote must stay readable.
struct StoredFormatTests {
    private static let compactDisc: AudioFormat? = AudioFormat(rate: 44100, sample: .int16, channels: 2)

    @Test func digestOfAFoldersNames() {
        let names: [Bytes] = ["01 Jóga.flac", "album.m3u"]
        #expect(FolderNames.digest(of: names) == 5_920_023_617_615_462_915)
        #expect(FolderNames.digest(of: names.reversed()) == FolderNames.digest(of: names))
        #expect(FolderNames.digest(of: []) == 0)
    }

    @Test func likenessOfASong() throws {
        let song = Song(uri: "1.flac", tags: Tags([(.title, "Jóga!"), (.artist, "Björk"), (.album, "Homogenic")]))
        let likeness = try #require(Likeness(of: song))
        #expect([likeness.nameHash, likeness.albumHash] == [-2_582_073_725_288_310_888, -5_589_210_259_704_688_292])
    }

    @Test func attributesOfAWholeFile() {
        let attributes = SongAttributes(
            modified: 1_700_000_000, added: 0, duration: .milliseconds(215_500), format: Self.compactDisc, range: .whole
        )
        expect(attributes, isStoredAs: "01f1536500 0100000000 cd49030000 2322560000")
    }

    @Test func attributesOfATrackWithUnknownNumbers() {
        let range = TimeRange(start: .seconds(1), end: .seconds(2))
        let attributes = SongAttributes(modified: nil, added: nil, duration: nil, format: nil, range: range)
        expect(attributes, isStoredAs: "0000000000 0000000000 0000000000 0000000000 41420f0000 81841e0000")
    }

    @Test func attributesThatDoNotFitAreClamped() {
        let attributes = SongAttributes(modified: .max, added: -1, duration: nil, format: nil, range: .whole)
        #expect(attributes.packed == bytes(hex: "ffffffffff 0100000000 0000000000 0000000000"))
    }

    @Test func queueOfPlainLibrarySongs() {
        let entries = [1, 0x0102_0304].map { QueueEntry(.library(SongID($0))) }
        expect(entries, areStoredAs: bytes(hex: "01000000 04030201"))
    }

    @Test func queueEntryWithAPriorityAndARange() {
        let plain = QueueEntry(.library(SongID(9)))
        var special = QueueEntry(.library(SongID(7)))
        special.priority = 200
        special.details = QueueEntry.Details(song: nil, range: TimeRange(start: .milliseconds(1500), end: nil))
        let stored = bytes(hex: "09000000 00000000 04") + fields("7", "200", "1500000", "") + bytes(hex: "09000000")
        expect([plain, special, plain], areStoredAs: stored)
    }

    @Test func queueEntryOfASongOutsideTheLibrary() {
        var song = Song(
            uri: "/a.cue/track0001", tags: Tags([(.title, "Hi")]), duration: .milliseconds(2500),
            format: Self.compactDisc)
        song.container = "/a.flac"
        song.modified = 1_700_000_000
        song.added = song.modified
        song.range = TimeRange(start: .microseconds(5), end: .microseconds(2_500_005))
        let entryFields = fields("0", "0", "0", "")
        let songFields = fields(
            "/a.cue/track0001", bytes(hex: "06 0200 4869"), "/a.flac", "2500", "5644834", "1700000000", "5", "2500005")
        expect([QueueEntry(.other(song))], areStoredAs: bytes(hex: "00000000 0c") + entryFields + songFields)
    }

    private func expect(_ attributes: SongAttributes, isStoredAs hex: String) {
        let stored = bytes(hex: hex).array
        #expect(attributes.packed.array == stored)
        let read = SongAttributes(packed: stored.span)
        #expect(read.modified == attributes.modified)
        #expect(read.added == attributes.added)
        #expect(read.duration == attributes.duration)
        #expect(read.format == attributes.format)
        #expect(read.range == attributes.range)
    }

    private func expect(_ entries: [QueueEntry], areStoredAs stored: Bytes) {
        #expect(QueueCoding.encode(entries[...]).array == stored.array)
        let read = QueueCoding.decode(stored)
        #expect(read.map(\.songID) == entries.map(\.songID))
        #expect(read.map(\.priority) == entries.map(\.priority))
        #expect(read.map(\.range) == entries.map(\.range))
        #expect(read.map(\.details?.song) == entries.map(\.details?.song))
    }

    /// Short fields of a queue entry, each after its length in three bytes.
    private func fields(_ values: Bytes...) -> Bytes {
        values.map { Bytes([UInt8($0.count), 0, 0]) + $0 }.joined(by: "")
    }

    private func bytes(hex: String) -> Bytes {
        let digits = hex.compactMap(\.hexDigitValue)
        return Bytes(stride(from: 0, to: digits.count, by: 2).map { UInt8(digits[$0] * 16 + digits[$0 + 1]) })
    }
}
