import Configuration
import Platform
import UserData

/// `nightjar backup` and `nightjar restore`.
enum BackupCommands {
    static func backUp(_ configuration: Configuration, to file: FilePath) throws {
        let count = try backup(of: configuration).write(to: file)
        let playlists = count == 1 ? "1 playlist" : "\(count) playlists"
        Process.print("Saved the data of \(configuration.dataDirectory) and \(playlists) in \(file)\n")
    }

    static func restore(_ configuration: Configuration, from file: FilePath) throws {
        let content = try Backup.Content(reading: file)
        // The server could not write to files that root has made.
        if let user = configuration.user {
            try user.become(group: configuration.group)
        } else if Files.kind(configuration.dataDirectory) != nil {
            try Process.becomeOwner(of: configuration.dataDirectory)
        }
        let replacedData = try backup(of: configuration).restore(content)
        Process.print("Restored \(file) into \(configuration.dataDirectory); the next start scans the music again\n")
        if let replacedData { Process.print("What it replaced is in \(replacedData)\n") }
    }

    private static func backup(of configuration: Configuration) -> Backup {
        Backup(dataFolder: configuration.dataDirectory, playlistFolder: configuration.playlistDirectory)
    }
}
