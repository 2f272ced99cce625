import Model
import Platform
import SQLite
import Takeover
import Testing

private let state: Bytes = """
    sw_volume: 33
    audio_device_state:0:a:b
    state: play
    current: 1
    time: 12.5
    single: 2
    mixrampdelay: -1
    playlist_begin
    0: a: b.flac
    Prio: 7
    song_begin: http://radio/x
    Range: 1500-
    Title: Hi
    song_end
    playlist_end

    """

private let database: Bytes = """
    info_begin
    format: 2
    info_end
    directory: d.cue
    mtime: 1
    begin: d.cue
    song_begin: track0001
    Target: ../d.flac
    song_end
    end: d.cue
    song_begin: d.flac
    mtime: 5
    added: 9
    song_end
    song_begin: ../outside.flac
    song_end
    song_begin: old.flac
    mtime: 6
    song_end

    """

/// The bytes of a database that this script has filled.
private func sqliteFile(_ script: String) throws -> Bytes {
    let path: FilePath = "/tmp/nightjar-stickers-\(UInt64.random(in: 0...(.max)))"
    defer { try? Files.remove(path) }
    try Database(path: path).execute(script: script + "; PRAGMA wal_checkpoint")
    return try Files.read(path, limit: 1 << 20)
}

private let stickerTable = """
    CREATE TABLE sticker (type, uri, name, value);
    INSERT INTO sticker VALUES ('song', 'a', 'k', 'v'), ('Album', 'b', 'k', 3), ('song', 'a', 'l', char(10)),
        ('planet', 'a', 'k', 'v'), ('song', '../a', 'k', 'v');
    """

@Test func aStateKeepsColonsAndBlanksInNames() {
    let parsed = MPDState(parsing: state, queueLimit: 9)
    #expect(parsed.damage == nil && parsed.outputs == ["a:b": false] && parsed.elapsed == .milliseconds(12500))
    #expect(parsed.options.single == .oneshot && parsed.options.mixRampDelay == nil)
    #expect(
        parsed.queue.map(\.song.uri) == [" a: b.flac", "http://radio/x"] && parsed.queue.map(\.priority) == [0, 7])
    #expect(parsed.queue.last?.song.range == TimeRange(start: .milliseconds(1500), end: nil))
}

@Test func aQueueStopsAtTheLimit() {
    let parsed = MPDState(parsing: state, queueLimit: 1)
    #expect(parsed.queue.count == 1 && parsed.damage == "its queue is longer than max_playlist_length")
}

@Test func aStateCutAnywhereIsDamaged() {
    for length in 1..<state.count { #expect(MPDState(parsing: state.first(length), queueLimit: 9).damage != nil) }
}

@Test func datesFallBackOnTheFile() {
    let parsed = MPDDatabase(parsing: database)
    #expect(parsed.damage == nil && parsed.songs.map(\.uri) == ["d.cue/track0001", "d.flac", "old.flac"])
    #expect(parsed.songs.map(parsed.dateAdded) == [9, 9, 6])
}

@Test(arguments: ["", "PRAGMA journal_mode = WAL;"])
func stickersThatNoReplyCanCarryAreCounted(mode: String) throws {
    let parsed = MPDStickers(parsing: try sqliteFile(mode + stickerTable))
    #expect(parsed.damage == nil && parsed.all.map(\.value) == ["v", "3"] && parsed.unfitCount == 3)
}

@Test func anEndlessViewIsNotRun() throws {
    let file = try sqliteFile(
        """
        CREATE VIEW sticker (type, uri, name, value) AS
        WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i, i, i, i FROM n WHERE i < 0
        """)
    #expect(MPDStickers(parsing: file).damage == "it has no table of stickers")
}

@Test func mutatedFilesYieldOnlySoundValues() throws {
    // A linear congruential generator with a fixed seed, so that every run tries the same files.
    var seed: UInt64 = 7
    func random(_ limit: Int) -> Int {
        seed = seed &* 6_364_136_223_846_793_005 &+ 1_442_695_040_888_963_407
        return Int(seed >> 33) % limit
    }
    func mutated(_ original: Bytes) -> Bytes {
        let insertions: [Bytes] = ["-", "9223372036854775807", "e308", "nan", "\n", "/../", ":", Bytes([0])]
        var data = original
        data[random(data.count)] = UInt8(random(256))
        let cut = random(data.count)
        return data.first(cut) + insertions[random(insertions.count)] + data.part(from: cut + random(4))
    }
    let stickers = try sqliteFile("PRAGMA page_size = 512;" + stickerTable)
    for _ in 0..<1000 {
        let parsed = MPDState(parsing: mutated(state), queueLimit: 9)
        #expect(parsed.elapsed >= .zero && parsed.queue.allSatisfy { $0.song.range.start >= .zero })
        #expect(MPDDatabase(parsing: mutated(database)).songs.allSatisfy { $0.uri.isConfined })
        #expect(MPDStickers(parsing: mutated(stickers)).all.allSatisfy { !$0.value.hasLineBreak })
    }
}
