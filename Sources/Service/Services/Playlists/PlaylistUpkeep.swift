import Model
import Platform
import Playlists
import UserData

/// Has the stored playlists follow what scans have seen. While they are MPD's too, that waits for a later run.
@Loop struct PlaylistUpkeep {
    let isWaiting: Bool
    let pinner: PlaylistPinner
    let rewriter: PlaylistRewriter
    let displacements: DisplacementStore
    let events: EventBus

    /// Has their lines keep their songs, where others have taken those songs' paths. Returns whether that is done.
    @discardableResult func pin() async -> Bool {
        guard !isWaiting else { return false }
        do {
            try await displacements.settle { if try await pinner.pin($0) { events.announce(.storedPlaylists) } }
            return true
        } catch {
            Log.warning("the stored playlists cannot follow the songs whose paths others have taken: \(error)")
            return false
        }
    }

    /// Has their lines name the paths that their songs have now. The pins tell which songs those are.
    func followMoves() async {
        guard await pin() else { return }
        do {
            try await displacements.settleMoves {
                if try await rewriter.rewriteAll() { events.announce(.storedPlaylists) }
            }
        } catch {
            Log.warning("the stored playlists cannot follow the songs that have moved: \(error)")
        }
    }
}
