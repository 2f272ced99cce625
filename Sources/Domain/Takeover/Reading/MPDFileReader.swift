import Model
import Platform

/// Reads MPD's files, and tells the log what it cannot use of them.
struct MPDFileReader {
    private static let fileSizeLimit: Int = 1 << 30

    let files: MPDFiles
    let queueLimit: Int

    /// What changes when a file does. It is zero for one that is missing or cannot be read, and nil if none is named.
    static func stamp(of path: FilePath?) -> Int? {
        path.map { (try? Files.openRegular($0).file.status().stamp) ?? 0 }
    }

    func database() -> MPDDatabase {
        let database = MPDDatabase(parsing: content(of: files.database))
        warn(of: database.damage, in: files.database)
        return database
    }

    func state() -> MPDState {
        let state = MPDState(parsing: content(of: files.state), queueLimit: queueLimit)
        warn(of: state.damage, in: files.state)
        if state.hasMounts { Log.warning("MPD's mounts are not taken over; add their folders as sources") }
        return state
    }

    func stickers() -> MPDStickers {
        let stickers = MPDStickers(parsing: content(of: files.stickers))
        guard let path = files.stickers else { return stickers }
        warn(of: stickers.damage, in: path)
        if stickers.unfitCount > 0 {
            Log.warning(
                "\(path): stickers left out for an unknown type, a line break or their length: \(stickers.unfitCount)")
        }
        for journal in [path + "-wal", path + "-journal"] {
            guard let size = try? Files.status(journal).size, size > 0 else { continue }
            Log.warning("\(journal) holds unfinished changes, which are not taken over; MPD was not stopped cleanly")
        }
        return stickers
    }

    /// The content of a file. It is empty where MPD has never written the file, or where it cannot be read.
    private func content(of path: FilePath?) -> Bytes {
        guard let path else { return "" }
        do {
            return try Files.read(path, limit: Self.fileSizeLimit)
        } catch {
            let isMissing = (error as? SystemError)?.isMissingFile == true
            if !isMissing { Log.warning("\(error); it is not taken over") }
            return ""
        }
    }

    private func warn(of damage: String?, in path: FilePath?) {
        guard let damage, let path else { return }
        Log.warning("cannot read all of MPD's file \(path): \(damage). The rest is taken over")
    }
}
