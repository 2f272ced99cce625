import DataFiles
import Glibc
import Model
import Platform
import Repositories
import SQLite
import Testing
import Text

@testable import Catalog

/// A real index of made-up songs, beside the plain arrays that say what it should hold.
final class RandomLibrary {
    static let words: [Bytes] = [
        "love", "Love", "LOVE", "glove", "Björk", "Bjo\u{308}rk", "bjork", "Café", "Cafe\u{301}", "Straße", "STRASSE",
        "Łódź", "Ænima", "Ёлка", "елка", "Майя", "Ελλάδα", "ΟΔΟΣ", "東京事変", "ガンダム", "カンタム", "ｶﾞﾝﾀﾞﾑ", "서울",
        "Don’t", "Don't", "\"Heroes\"", "AC/DC", "100%", "a_b", "ﬁre", "İstanbul", "🎸", "x", "\u{301}", "\u{AD}",
        "face", "0b5FACE1-77aa-4c1d-9e02-5d1f00c0ffee",
    ]
    static let ratings: [Bytes] = ["0", "2", "9", "10", "009", "2.5", "-1", "good", ""]
    static let tags: [Model.Tag] = [
        .artist, .artistSort, .albumArtist, .albumArtistSort, .album, .albumSort, .title, .genre, .track, .mood,
    ]

    let catalog: Catalog
    var random: SeededGenerator
    /// In the library's order.
    private(set) var songs: [Song] = []
    private let root: FilePath
    private let database: Database
    private let userData: Database
    private var ratings: [SongID: Bytes] = [:]
    private var lastPlays: [SongID: Int] = [:]
    /// In the order in which they were recorded.
    private(set) var plays: [Play] = []
    private var folders: [URI: [Song]] = [:]
    private var lastID: Int32 = 0

    /// It is filled as a first scan does it. One that `isStillLoading` lacks its lookups until the next `churn`.
    init(seed: UInt64, count: Int, isStillLoading: Bool = false) throws {
        var template = Array("/tmp/nightjar-test-XXXXXX".utf8CString)
        root = try template.withUnsafeMutableBufferPointer {
            FilePath(Bytes(cString: try #require($0.baseAddress.flatMap(mkdtemp))))
        }
        let folder = try DataFolder(locking: root)
        database = try IndexSchema.open(folder.indexPath)
        userData = try UserDataSchema.open(folder.userDataPath)
        catalog = Catalog(readers: DatabaseReaders(folder: folder))
        random = SeededGenerator(seed: seed)
        let load = try #require(try BulkLoad(of: count, into: database))
        for _ in 0..<2 { try commit(changed: addAlbums(songs: count / 2), removed: [], as: load) }
        if !isStillLoading { try IndexWriter(database).completeLookups() }
        try rateAndPlay()
    }

    deinit { Files.removeTree(root) }

    func pick<Element>(_ choices: [Element]) -> Element { choices[number(choices.indices)] }
    func number(_ range: Range<Int>) -> Int { .random(in: range, using: &random) }
    func chance(oneIn odds: Int) -> Bool { number(0..<odds) == 0 }

    /// Retags, moves, removes and adds songs in one commit, as a scan does.
    func churn() throws {
        var changed: [Song] = []
        var removed: [URI] = []
        let victims = songs.dropLast().shuffled(using: &random).prefix(songs.count / 8) + songs.suffix(1)
        for var song in victims {
            folders[song.uri.parent]?.removeAll { $0.id == song.id }
            switch number(0..<3) {
            case 0:
                removed.append(song.uri)
                continue
            case 1: song.tags = Tags(someValues(of: Self.tags))
            default: song.uri = pick(songs).uri.parent / "moved \(song.id?.number ?? 0).flac"
            }
            folders[song.uri.parent, default: []].append(song)
            changed.append(song)
        }
        try commit(changed: changed + addAlbums(songs: songs.count / 30), removed: removed)
        try rateAndPlay()
    }

    /// Whether a song passes, by the definition of filters and the plain record of ratings and plays.
    func song(_ song: Song, passes filter: Filter) throws -> Bool {
        try filter.matches(song) { song, record in
            switch record {
            case .sticker(let test): try test.passes(song.id.flatMap { ratings[$0] })
            case .playedSince(let time): song.id.flatMap { lastPlays[$0] } ?? 0 >= time
            case .album, .artist: false
            }
        }
    }

    private func rateAndPlay() throws {
        try userData.writing {
            for id in songs.compactMap(\.id) where chance(oneIn: 3) {
                ratings[id] = chance(oneIn: 4) ? nil : pick(Self.ratings)
                if let rating = ratings[id] {
                    try StickerRepository(userData).set("rating", to: rating, on: .song(id))
                } else {
                    try userData.run("DELETE FROM stickers WHERE target = ?", Int(id.number))
                }
                let time = number(1..<100)
                try PlayRepository(userData).add(Play(song: id, time: time))
                plays.append(Play(song: id, time: time))
                lastPlays[id] = max(time, lastPlays[id] ?? 0)
            }
        }
    }

    private func addAlbums(songs count: Int) -> [Song] {
        var added: [Song] = []
        while added.count < count {
            let path: URI = pick(["Rock", "Rock 2", "rock", "Café", "Cafe\u{301}"]) / pick(Self.words) / "\(lastID)"
            let shared = someValues(of: [.artist, .artistSort, .albumArtist, .album, .albumSort, .genre])
            for _ in 0..<number(1..<20) {
                lastID += Int32(number(1..<3))
                var song = Song(
                    id: SongID(lastID), uri: path / "\(lastID).flac",
                    tags: Tags(shared + someValues(of: [.title, .track])),
                    duration: chance(oneIn: 20) ? nil : .milliseconds(number(0..<600_000)),
                    format: AudioFormat(rate: pick([44100, 48000]), sample: pick([.int16, .int24]), channels: 2))
                song.modified = number(1..<4_000_000_000)
                song.added = number(1000..<1010)
                folders[path, default: []].append(song)
                added.append(song)
            }
        }
        return added
    }

    private func someValues(of tags: [Model.Tag]) -> [(Model.Tag, Bytes)] {
        tags.flatMap { tag in
            (0..<pick([0, 0, 1, 1, 1, 1, 2, 3])).map { _ in
                if tag.isNumber { return (tag, "\(number(1..<25))") }
                if tag == .genre { return (tag, pick(["Rock", "Rock", "Électro", "Jazz"])) }
                return (tag, (0..<number(1..<3)).map { _ in pick(Self.words) }.joined(by: " "))
            }
        }
    }

    /// Folders that only lost songs are left for the writer to mend.
    private func commit(changed: [Song], removed: [URI], as load: BulkLoad? = nil) throws {
        var changes = IndexChanges()
        changes.removedURIs = removed
        changes.songs = try changed.map { song in
            let indexed = IndexedSong(id: try #require(song.id), song: song, stamp: 0)
            return IndexChanges.Entry(indexed, words: SongWords(song.tags))
        }
        for var path in Set(changed.map(\.uri.parent)).sorted() {
            var folder = Folder(uri: path, modified: 0)
            folder.songs = folders[path, default: []].compactMap(\.id)
            changes.folders.append(folder)
            while !path.isRoot {
                path = path.parent
                changes.ancestors.append(Folder(uri: path, modified: 0))
            }
        }
        try IndexWriter(database).apply(changes, as: load)
        songs = folders.map { (Collation.key(forPath: $0.key.bytes), $0.value) }.sorted { $0.0 < $1.0 }.flatMap(\.1)
    }
}

/// Filters that are made from the songs, so that most of them match some.
extension RandomLibrary {
    func someFilter(depth: Int = 0) throws -> Filter {
        let song = pick(songs)
        switch number(0..<(depth < 2 ? 22 : 17)) {
        case 0..<6:
            let tag = pick(Self.tags)
            return .tag(tag, try pattern(near: song.tags.valuesWithFallback(tag).last))
        case 6, 7: return .anyTag(try pattern(near: song.tags.map(\.value).randomElement(using: &random)))
        case 8: return .uri(try pattern(near: song.uri.bytes))
        case 9: return .base(pick([song.uri, song.uri.parent, URI(song.uri.bytes.pieces(between: "/")[0]), ""]))
        case 10: return pick([.modifiedSince(song.modified ?? 0), .addedSince(song.added ?? 0)])
        case 11: return .format(try AudioFormatMask(parsing: pick(["44100:16:2", "*:24:*", "48000:*:2"])))
        case 12:
            return .record(.sticker(StickerTest(name: "rating", .bound(pick(Relation.allCases), pick(Self.ratings)))))
        case 13: return .record(.sticker(StickerTest(name: "rating", .pattern(try pattern(near: pick(Self.ratings))))))
        case 14: return .record(.playedSince(number(1..<100)))
        case 15: return .duration(pick(Relation.allCases), song.duration ?? .seconds(60))
        case 16: return .tagBound(try TagBound(.track, pick(Relation.allCases), "\(number(1..<25))"))
        case 17: return .any([try someFilter(depth: depth + 1), try someFilter(depth: depth + 1)])
        case 18, 19: return .not(try someFilter(depth: depth + 1))
        default: return .all([try someFilter(depth: depth + 1), try someFilter(depth: depth + 1)])
        }
    }

    private func someText(near value: Bytes?) -> Bytes {
        if chance(oneIn: 12) { return "" }
        if chance(oneIn: 4) { return pick(Self.words) }
        return value ?? pick(Self.words)
    }

    private func pattern(near value: Bytes?) throws -> TextPattern {
        let folding: Folding = pick([.exact, .caseless, .forgiving])
        let whole = someText(near: value)
        let scalars = Array(whole.text.unicodeScalars)
        func part(from start: Int) -> Bytes {
            Bytes(String(String.UnicodeScalarView(scalars.dropFirst(start).prefix(number(1..<9)))))
        }
        switch number(0..<7) {
        case 0, 1: return try TextPattern(.equals, whole, folding: folding)
        case 2: return try TextPattern(.startsWith, part(from: 0), folding: folding)
        case 3:
            return try TextPattern(.regularExpression, pick(["^l", "ve$", "ö|é", "^$", ".*", ""]), folding: folding)
        default: return try TextPattern(.contains, part(from: number(0..<scalars.count / 2 + 1)), folding: folding)
        }
    }
}
