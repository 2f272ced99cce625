import DataFiles
import Model
import Platform
import Repositories
import SQLite

/// Copies all that no scan can find again into one file, and brings it back.
public struct Backup {
    /// A backup that has been read and found sound.
    public struct Content {
        fileprivate let file: BackupFile

        public init(reading path: FilePath) throws { file = try BackupFile(reading: path) }
    }

    private static let playlistSuffix: Bytes = ".m3u"
    /// How long it tries to find a moment in which no playlist is being renamed.
    private static let timeToReadPlaylists: TimeSpan = .seconds(30)

    private let dataFolder: FilePath
    private let playlistFolder: FilePath

    public init(dataFolder: FilePath, playlistFolder: FilePath) {
        self.dataFolder = dataFolder
        self.playlistFolder = playlistFolder
    }

    // MARK: Backing up

    /// Writes the backup whole or not at all. It replaces an earlier backup, but no other file.
    /// Returns the number of playlists.
    public func write(to path: FilePath) throws -> Int {
        let userData = dataFolder / DataFolder.userDataName
        guard try Files.entry(userData) != nil else {
            throw Failure(.missing, "there is no data in \(dataFolder); give the arguments that the server runs with")
        }
        guard try Self.mayOverwrite(path) else {
            throw Failure(.exists, "\(path) exists and is not a backup; choose another name")
        }
        try DataFolder.checkLength(ofUserData: userData, mustHaveContent: true)
        let playlists = try readPlaylists()
        do {
            try Files.replacePrivately(path) { _, draft in
                try BackupFile.write(userData: userData, playlists: playlists, to: draft)
            }
        } catch let error as DatabaseError {
            throw Failure(.system, "cannot back up \(userData) to \(path): \(error.reason)")
        }
        return playlists.count
    }

    /// Whether the path has nothing, an empty file or a backup.
    private static func mayOverwrite(_ path: FilePath) throws -> Bool {
        guard let existing = try Files.entry(path)?.status else { return true }
        guard existing.kind == .file else { return false }
        return try existing.size == 0 || BackupFile.isBackup(path)
    }

    /// The playlists under the names that they had at one moment.
    /// A server may rename them meanwhile, so the folder is listed until two listings in a row agree.
    private func readPlaylists() throws -> [BackupFile.Playlist] {
        guard try Files.entry(playlistFolder) != nil else { return [] }
        let deadline = Instant.now + Self.timeToReadPlaylists
        var names = try playlistNames()
        while .now < deadline {
            let playlists = try readPlaylists(named: names)
            let earlierNames = exchange(&names, with: try playlistNames())
            if let playlists, names == earlierNames { return playlists }
        }
        throw Failure(.system, "the playlists in \(playlistFolder) keep being renamed; try again")
    }

    private func playlistNames() throws -> [Bytes] {
        try Files.names(in: playlistFolder).filter(Self.isPlaylist).sorted()
    }

    /// Nil if one of them has gone since it was listed.
    private func readPlaylists(named names: [Bytes]) throws -> [BackupFile.Playlist]? {
        var playlists: [BackupFile.Playlist] = []
        for name in names {
            let path = playlistFolder / name
            guard let entry = try Files.entry(path) else {
                let isDanglingLink = try Files.isLink(path)
                if isDanglingLink { continue }
                return nil
            }
            guard entry.status.kind == .file else { continue }
            guard let content = try Self.content(of: path) else { return nil }
            playlists.append(BackupFile.Playlist(fileName: name, content: content))
        }
        return playlists
    }

    // MARK: Restoring

    /// Puts the backup's user data and playlists in place. Playlists that it lacks stay.
    /// Returns the folder that keeps what was replaced, if anything was.
    public func restore(_ content: Content) throws -> FilePath? {
        let backup = content.file
        guard backup.playlists.allSatisfy({ Self.isPlaylist(fileName: $0.fileName) }) else {
            throw Failure(.argument, "the backup is damaged (a playlist has an impossible name)")
        }
        let folder = try DataFolder(locking: dataFolder)
        // The lock lasts as long as the value.
        defer { withExtendedLifetime(folder) {} }
        let draft = folder.userDataPath + ".new"
        defer { try? Files.remove(draft) }
        try backup.writeUserData(to: draft)

        // All that will be replaced is copied before anything changes, so a crash or a full disk loses nothing.
        let keepFolder = unusedKeepFolder
        try keepUserData(of: folder, in: keepFolder)
        let changedPlaylists = try keepPlaylists(replacedBy: backup.playlists, in: keepFolder / "playlists")
        try Files.synchronize(dataFolder)

        for playlist in changedPlaylists { try Self.write(playlist.content, to: playlistFolder / playlist.fileName) }
        try DataFolder.removeLog(of: folder.userDataPath)
        try Files.rename(draft, to: folder.userDataPath)
        try Files.synchronize(dataFolder)
        return Files.kind(keepFolder) == nil ? nil : keepFolder
    }

    /// The first of `replaced-1`, `replaced-2` and so on that does not exist.
    private var unusedKeepFolder: FilePath {
        var number = 1
        while Files.kind(dataFolder / "replaced-\(number)") != nil { number += 1 }
        return dataFolder / "replaced-\(number)"
    }

    private func keepUserData(of folder: DataFolder, in keepFolder: FilePath) throws {
        for path in [folder.userDataPath, folder.userDataPath + "-wal"] {
            guard let content = try Self.content(of: path) else { continue }
            try Files.makeFolders(keepFolder)
            try Files.replacePrivately(keepFolder / path.fileName) { file, _ in try file.writeAll(content) }
        }
    }

    /// Copies the playlist files that differ from the backup's. Returns those of the backup that must be written.
    private func keepPlaylists(
        replacedBy playlists: [BackupFile.Playlist], in keepFolder: FilePath
    ) throws -> [BackupFile.Playlist] {
        var changed: [BackupFile.Playlist] = []
        for playlist in playlists {
            let existing = try Self.content(of: playlistFolder / playlist.fileName)
            guard existing != playlist.content else { continue }
            if let existing { try Self.write(existing, to: keepFolder / playlist.fileName) }
            changed.append(playlist)
        }
        return changed
    }

    // MARK: Files

    private static func isPlaylist(fileName: Bytes) -> Bool {
        let isOneName = !fileName.includes("/") && !fileName.contains(0)
        return isOneName && fileName.hasSuffix(playlistSuffix)
    }

    /// Nil if the file does not exist.
    private static func content(of path: FilePath) throws -> Bytes? {
        do {
            return try Files.read(path, limit: Database.sizeLimit)
        } catch let error as SystemError where error.isMissingFile {
            return nil
        }
    }

    private static func write(_ content: Bytes, to path: FilePath) throws {
        try Files.makeFolders(path.parent)
        try Files.replace(path, with: content)
    }
}
