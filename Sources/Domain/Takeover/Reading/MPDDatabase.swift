import Model
import Platform

/// What MPD's `db_file` knows that a scan cannot find out, and what it takes to understand MPD's queue.
public struct MPDDatabase: Sendable {
    /// What is kept of one song.
    public struct Song: Sendable {
        public let uri: URI
        public var added: Int?
        public var modified: Int?
        public var title: Bytes?
        /// The audio file, for a track of a cue sheet.
        public var container: URI?
    }

    private static let songLimit: Int = 5_000_000
    /// The most text that is kept. A small compressed file can name the same long folder millions of times.
    private static let memoryLimit: Int = 1 << 30
    /// For each byte, whether a line that matters here can start with it. Most lines are tags, and are passed over so.
    private static let isWantedInitial: [Bool] = (0...255).map { "abeimsT".utf8.contains($0) }

    public private(set) var songs: [Song] = []
    /// Why the reading stopped early. What came before is kept.
    public private(set) var damage: String?

    /// Where each song is in `songs`.
    private var positions: [URI: Int] = [:]
    private var hasHeader: Bool = false
    private var folder: URI = ""
    private var openSong: Song?
    private var bytesKept: Int = 0

    public init(parsing data: Bytes) {
        guard !data.isEmpty else { return }
        do {
            try LineReader.read(data) { try take($0) }
            guard openSong == nil, folder.isRoot else { throw CorruptFile("it ends too early") }
        } catch {
            damage = "\(error)"
        }
    }

    public subscript(uri: URI) -> Song? { positions[uri].map { songs[$0] } }

    /// When a song came into MPD's library. MPD 0.23 keeps no such date, and 0.24 then shows the file's.
    /// A track of a cue sheet has its file's date.
    public func dateAdded(of song: Song) -> Int? {
        let file = song.container.flatMap { self[$0] }
        return song.added ?? file?.added ?? song.modified ?? file?.modified
    }

    private mutating func take(_ line: Bytes) throws {
        guard hasHeader else {
            guard line == "info_begin" else { throw CorruptFile("it is not a database of MPD") }
            hasHeader = true
            return
        }
        guard Self.isWantedInitial[Int(line[0])] else { return }
        let (name, value) = line.field
        switch name {
        case "song_begin": openSong = Song(uri: folder / value)
        case "mtime": openSong?.modified = value.unixTime
        case "Title" where openSong?.title == nil: openSong?.title = value
        case "added": openSong?.added = value.unixTime
        case "song_end": if let song = openSong.take() { try keep(song) }
        case "Target":
            let container = resolve(target: value)
            openSong?.container = container
        case "begin", "end":
            guard value.fitsALine else { throw CorruptFile("a folder has an impossible name") }
            folder = name == "begin" ? URI(value) : URI(value).parent
        default: break
        }
    }

    /// The library's file that a cue track's `Target` names. Nil if that is outside the library.
    private func resolve(target: Bytes) -> URI? {
        guard target.urlScheme == nil, !target.hasPrefix("/") else { return nil }
        return (folder / target).normalized.flatMap { $0.isSongURI ? $0 : nil }
    }

    private mutating func keep(_ song: Song) throws {
        guard song.uri.isSongURI, positions[song.uri] == nil else { return }
        bytesKept += song.uri.bytes.count + (song.title?.count ?? 0) + (song.container?.bytes.count ?? 0)
        guard songs.count < Self.songLimit, bytesKept < Self.memoryLimit else {
            throw CorruptFile("it has too many songs")
        }
        positions[song.uri] = songs.count
        songs.append(song)
    }
}
