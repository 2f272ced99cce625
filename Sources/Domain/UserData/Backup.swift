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

    private let dataFolder: FilePath
    private let playlistFolder: FilePath

    public init(dataFolder: FilePath, playlistFolder: FilePath) {
        (self.dataFolder, self.playlistFolder) = (dataFolder, playlistFolder)
    }

    /// Replaces an earlier backup, whole or not at all, and no other file. Returns the number of playlists.
    public func write(to path: FilePath) throws -> Int {
        let userData = dataFolder / DataFolder.userDataName
        guard try Files.entry(userData) != nil else {
            throw Failure(.missing, "there is no data in \(dataFolder); give the arguments that the server runs with")
        }
        if let old = try Files.entry(path),
            try old.status.kind != .file || old.status.size > 0 && !BackupFile.isBackup(path)
        {
            throw Failure(.exists, "\(path) exists and is not a backup; choose another name")
        }
        try DataFolder.checkLength(ofUserData: userData, mustHaveContent: true)
        let playlists = try (Files.entry(playlistFolder) == nil ? [] : Files.list(playlistFolder))
            .filter { $0.status.kind == .file && $0.name.hasSuffix(".m3u") }
            .compactMap { entry in
                try Self.content(of: playlistFolder / entry.name).map {
                    BackupFile.Playlist(fileName: entry.name, content: $0)
                }
            }
        do {
            try Files.replace(path) { _, draft in
                try BackupFile.write(userData: userData, playlists: playlists, to: draft)
            }
        } catch let error as DatabaseError {
            throw Failure(.system, "cannot back up \(userData) to \(path): \(error.reason)")
        }
        return playlists.count
    }

    /// Playlists that the backup lacks stay. Returns the folder that keeps what was replaced, if anything was.
    public func restore(_ content: Content) throws -> FilePath? {
        let backup = content.file
        guard backup.playlists.allSatisfy({ Self.isPlaylist(fileName: $0.fileName) }) else {
            throw Failure(.argument, "the backup is damaged (a playlist has an impossible name)")
        }
        let folder = try DataFolder(locking: dataFolder)
        defer { withExtendedLifetime(folder) {} }
        let draft = folder.userDataPath + ".new"
        defer { try? Files.remove(draft) }
        try backup.writeUserData(to: draft)

        // All is copied before anything changes, so a crash or a full disk loses nothing.
        let keep = unusedKeepFolder
        for path in [folder.userDataPath, folder.userDataPath + "-wal"] {
            if let content = try Self.content(of: path) { try Self.write(content, to: keep / path.fileName) }
        }
        let changed = try backup.playlists.filter { playlist in
            guard let old = try Self.content(of: playlistFolder / playlist.fileName) else { return true }
            if old != playlist.content { try Self.write(old, to: keep / "playlists" / playlist.fileName) }
            return old != playlist.content
        }
        Files.synchronizeFolder(of: keep)

        for playlist in changed { try Self.write(playlist.content, to: playlistFolder / playlist.fileName) }
        try DataFolder.removeLog(of: folder.userDataPath)
        try Files.rename(draft, to: folder.userDataPath)
        return Files.kind(keep) == nil ? nil : keep
    }

    private var unusedKeepFolder: FilePath {
        var number = 1
        while Files.kind(dataFolder / "replaced-\(number)") != nil { number += 1 }
        return dataFolder / "replaced-\(number)"
    }

    private static func isPlaylist(fileName: Bytes) -> Bool {
        fileName.hasSuffix(".m3u") && !fileName.includes("/") && !fileName.contains(0)
    }

    private static func content(of path: FilePath) throws -> Bytes? {
        do { return try Files.read(path, limit: Database.sizeLimit) } catch let error as SystemError
            where error.isMissingFile
        {
            return nil
        }
    }

    private static func write(_ content: Bytes, to path: FilePath) throws {
        try Files.makeFolders(path.parent)
        try Files.replace(path, with: content)
    }
}
