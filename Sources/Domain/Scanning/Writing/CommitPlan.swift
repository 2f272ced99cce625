import Model
import Platform
import Repositories

/// What one batch of folders changes in the index.
struct CommitPlan {
    private(set) var changes: IndexChanges = IndexChanges()
    /// The songs that the index has in these folders, and that the batch has not found.
    private(set) var gone: [IndexedSong] = []

    /// The URIs at which the index had no song.
    private(set) var additions: [URI] = []

    /// The songs that the batch has found, hidden ones too.
    private var present: Set<SongID> = []
    /// Those of them whose files it has read anew.
    private let refound: Set<SongID>
    private var ancestors: Set<URI> = []

    /// `folderTimes` has the modification times for ancestors that the index lacks.
    init(_ batch: IdentifiedBatch, folderTimes: [URI: Int], index: SongRepository) throws {
        refound = Set(batch.identities.map(\.id))
        var identities = batch.identities[...]
        for content in batch.contents {
            let folder = addSongs(of: content, taking: &identities)
            addFolder(folder, of: content)
        }
        changes.ancestors = ancestors.map { Folder(uri: $0, modified: folderTimes[$0] ?? Time.now) }

        for content in batch.contents {
            for former in content.formerSongs.values where !present.contains(former.id) {
                // A song that an earlier batch found elsewhere has left its old place already.
                let isStillHere = try index.uri(of: former.id) == former.uri
                if isStillHere { gone.append(former) }
            }
        }
        changes.removedURIs = gone.map(\.uri)
    }

    /// Takes one identity for each new or changed song. Returns the folder with its list of songs filled in.
    private mutating func addSongs(
        of content: FolderContent, taking identities: inout ArraySlice<AssignedIdentity>
    ) -> Folder {
        var folder = content.folder
        for entry in content.entries {
            let indexed: IndexedSong
            switch entry {
            case .unchanged(let song):
                // A song that was kept because its path cannot be read may have been found at another.
                guard !refound.contains(song.id) else { continue }
                indexed = song
            case .fresh(let fresh):
                indexed = fresh.indexed(as: identities.removeFirst())
                changes.songs.append(IndexChanges.Entry(indexed, words: fresh.words))
                if content.formerSongs[indexed.uri] == nil { additions.append(indexed.uri) }
            }
            present.insert(indexed.id)
            if !indexed.isHidden { folder.songs.append(indexed.id) }
        }
        return folder
    }

    private mutating func addFolder(_ folder: Folder, of content: FolderContent) {
        let isEmpty = content.entries.isEmpty && folder.playlists.isEmpty
        let isUnchanged = folder == content.formerFolder
        let staysOutOfIndex = isEmpty && content.formerFolder == nil
        if isUnchanged || staysOutOfIndex { return }
        changes.folders.append(folder)
        if !isEmpty { addAncestors(of: folder.uri) }
    }

    private mutating func addAncestors(of folder: URI) {
        var uri = folder
        while !uri.isRoot {
            uri = uri.parent
            let isNew = ancestors.insert(uri).inserted
            guard isNew else { return }
        }
    }
}
