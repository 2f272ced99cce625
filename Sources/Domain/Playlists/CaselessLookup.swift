import Catalog
import Model
import Platform
import Text

/// Finds songs by paths that were written on a system which overlooks letter case or composes accents otherwise.
struct CaselessLookup {
    /// The URIs in one folder, by their folded names.
    private struct Names {
        var folders: [Bytes: [URI]] = [:]
        var songs: [Bytes: [URI]] = [:]
    }

    private let catalog: CatalogSnapshot
    /// The folders that have been looked into.
    private var known: [URI: Names] = [:]

    init(_ catalog: CatalogSnapshot) { self.catalog = catalog }

    /// The song that has this URI but for case and composition. Nil also where several songs fit equally well.
    mutating func song(at uri: URI) throws -> SongID? {
        var folders: [URI] = [.root]
        for name in uri.parent.bytes.pieces(between: "/") where !name.isEmpty && !folders.isEmpty {
            let folderName = Folding.caseless.apply(to: name)
            folders = try folders.flatMap { try names(in: $0).folders[folderName] ?? [] }
        }
        guard !folders.isEmpty else { return nil }
        let fileName = Folding.caseless.apply(to: uri.fileName)
        var songs = try folders.flatMap { try names(in: $0).songs[fileName] ?? [] }
        // Of several, the one with the same letter case wins. Strings are equal when only their composition differs.
        if songs.count > 1 { songs.removeAll { $0.bytes.text != uri.bytes.text } }
        return songs.count == 1 ? try catalog.lookup.songID(at: songs[0]) : nil
    }

    private mutating func names(in folder: URI) throws -> Names {
        if let names = known[folder] { return names }
        func byName(_ uris: [URI]) -> [Bytes: [URI]] {
            Dictionary(grouping: uris) { Folding.caseless.apply(to: $0.fileName) }
        }
        let names = Names(
            folders: byName(try catalog.subfolders(of: folder).map(\.uri)),
            songs: byName(try catalog.songURIs(in: folder)))
        known[folder] = names
        return names
    }
}
