import Model
import Platform
import Repositories
import Text

/// Finds songs by paths that were written on a system which overlooks letter case or composes accents otherwise.
struct LooseLookup {
    private struct Names {
        var folders: [Bytes: [Bytes]] = [:]
        var songs: [Bytes: [Bytes]] = [:]
    }

    private let catalog: Catalog
    /// The URIs in each folder that has been looked into, by folded name.
    private var known: [Bytes: Names] = [:]

    init(_ catalog: Catalog) { self.catalog = catalog }

    /// Nil also where several songs fit equally well.
    mutating func song(at uri: Bytes) throws -> SongID? {
        try catalog.leaveLoop()
        var folders: [Bytes] = [""]
        for name in uri.parent.pieces(between: "/") where !name.isEmpty && !folders.isEmpty {
            folders = try folders.flatMap { try names(in: $0).folders[Folding.caseless.apply(to: name)] ?? [] }
        }
        var songs = try folders.flatMap { try names(in: $0).songs[Folding.caseless.apply(to: uri.fileName)] ?? [] }
        // Strings are equal when only their composition differs.
        if songs.count > 1 { songs.removeAll { $0.text != uri.text } }
        return songs.count == 1 ? try catalog.songs.id(at: songs[0]) : nil
    }

    private mutating func names(in folder: Bytes) throws -> Names {
        if let names = known[folder] { return names }
        func byName(_ uris: [Bytes]) -> [Bytes: [Bytes]] {
            Dictionary(grouping: uris) { Folding.caseless.apply(to: $0.fileName) }
        }
        let names = Names(
            folders: byName(try catalog.folders.children(of: folder).map(\.path)),
            songs: byName(try catalog.songs.songs(in: folder).map(\.song.uri)))
        known[folder] = names
        return names
    }
}
