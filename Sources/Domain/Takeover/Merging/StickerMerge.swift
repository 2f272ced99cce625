import Model
import Platform
import Repositories
import SQLite

/// Brings over the stickers that have changed in MPD since its file was last read.
struct StickerMerge {
    /// Whose value counts where both servers have changed a sticker.
    enum Precedence {
        case theirs, ours
        /// MPD's file is only noted.
        case nothingIsNew
    }

    private typealias Key = MPDStickerRepository.Key

    /// If more than this many are gone, and most of all, MPD's file has been lost and not edited.
    private static let plausibleDeletions: Int = 10

    let database: Database

    private var own: StickerRepository { StickerRepository(database) }
    private var lastSeen: MPDStickerRepository { MPDStickerRepository(database) }

    func take(_ stickers: MPDStickers, precedence: Precedence, with writer: inout MigrationWriter) throws {
        var count = 0
        for (key, old, new) in try changes(in: stickers) {
            try lastSeen.set(key, to: new)
            guard precedence != .nothingIsNew else { continue }
            // MPD drops the stickers of a file that has moved or is away, which is no wish to lose them.
            guard new != nil || key.type != "song" || writer.isKnownToMPD(URI(key.uri)) else { continue }
            let target = try writer.target(type: key.type, uri: key.uri)
            let current = try own.value(of: key.name, on: target)
            guard current != new, current == old || (precedence == .theirs && new != nil) else { continue }
            if let new { try own.set(key.name, to: new, on: target) } else { _ = try own.delete(key.name, on: target) }
            count += 1
        }
        writer.note(count, "sticker", "stickers")
    }

    /// Takes the new values of songs that are known here. The other changes wait for the next start.
    func takeNewValues(_ stickers: MPDStickers, with writer: inout MigrationWriter) throws {
        for case (let key, _, let new?) in try changes(in: stickers) {
            guard try key.type != "song" || writer.knownIdentity(of: URI(key.uri)) != nil else { continue }
            try own.set(key.name, to: new, on: writer.target(type: key.type, uri: key.uri))
            try lastSeen.set(key, to: new)
        }
    }

    private func changes(in stickers: MPDStickers) throws -> [(key: Key, old: Bytes?, new: Bytes?)] {
        var remaining = try lastSeen.all()
        let formerCount = remaining.count
        var changes: [(key: Key, old: Bytes?, new: Bytes?)] = []
        for sticker in stickers.all {
            let key = Key(type: sticker.domain.name, uri: sticker.uri, name: sticker.name)
            let old = remaining.removeValue(forKey: key)
            if old != sticker.value { changes.append((key, old, sticker.value)) }
        }
        let isLost = remaining.count > max(Self.plausibleDeletions, formerCount / 2)
        guard stickers.isWhole, !isLost else { return changes }
        return changes + remaining.map { ($0.key, $0.value, nil) }
    }
}
