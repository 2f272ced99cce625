import Model
import Platform

/// What MPD's `db_file` knows that a scan cannot find out, and what it takes to understand MPD's queue.
public struct MPDDatabase: Sendable {
    public struct Song: Sendable {
        public let uri: URI
        public var added: Int?
        public var modified: Int?
        public var title: Bytes?
        /// The audio file, for a track of a cue sheet.
        public var container: URI?
    }

    private static let songLimit: Int = 5_000_000
    /// A small compressed file can name the same long folder millions of times.
    private static let memoryLimit: Int = 1 << 30
    /// Of the lines that matter here. Most lines are tags, and are passed over by their first letter.
    private static let initials: [Bool] = (0...255).map { "abeimsT".utf8.contains($0) }

    public private(set) var songs: [Song] = []
    /// Why the reading stopped early. What came before is kept.
    public private(set) var damage: String?

    private var positions: [URI: Int] = [:]
    private var hasHeader: Bool = false
    private var folder: URI = ""
    private var openSong: Song?
    private var bytesKept: Int = 0

    public init(parsing data: Bytes) {
        guard !data.isEmpty else { return }
        do {
            try Lines.read(data) { try take($0) }
            guard openSong == nil, folder.isRoot else { throw Damage("it ends too early") }
        } catch {
            damage = "\(error)"
        }
    }

    public subscript(uri: URI) -> Song? { positions[uri].map { songs[$0] } }

    /// MPD 0.23 keeps no such date, and 0.24 then shows the file's. A track of a cue sheet has its file's date.
    public func dateAdded(of song: Song) -> Int? {
        let file = song.container.flatMap { self[$0] }
        return song.added ?? file?.added ?? song.modified ?? file?.modified
    }

    private mutating func take(_ line: Bytes) throws {
        guard hasHeader else {
            hasHeader = line == "info_begin"
            if hasHeader { return } else { throw Damage("it is not a database of MPD") }
        }
        guard Self.initials[Int(line[0])] else { return }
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
            guard value.fitsALine else { throw Damage("a folder has an impossible name") }
            folder = name == "begin" ? URI(value) : URI(value).parent
        default: break
        }
    }

    private func resolve(target: Bytes) -> URI? {
        guard target.urlScheme == nil, !target.hasPrefix("/") else { return nil }
        return (folder / target).normalized.flatMap { $0.isSongURI ? $0 : nil }
    }

    private mutating func keep(_ song: Song) throws {
        guard song.uri.isSongURI, positions[song.uri] == nil else { return }
        bytesKept += song.uri.bytes.count + (song.title?.count ?? 0) + (song.container?.bytes.count ?? 0)
        guard songs.count < Self.songLimit, bytesKept < Self.memoryLimit else { throw Damage("it has too many songs") }
        positions[song.uri] = songs.count
        songs.append(song)
    }
}
