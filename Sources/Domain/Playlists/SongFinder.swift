import Catalog
import Model
import Platform
import PlaylistFormats
import Sources
import Text

/// Finds the songs that the entries of one local playlist mean.
struct SongFinder: Sendable {
    /// How many of the last names in a path from another machine are tried as the start of a URI.
    private static let endingLimit: Int = 32

    let sources: SourceMap
    /// Where relative entries are looked for, in order: URIs of the library, or absolute paths.
    let bases: [URI]

    /// The song that the entry is pinned to, or else the one that is at its path or has moved away from it.
    func songID(of item: PlaylistItem, in lookup: CatalogLookup) throws -> SongID? {
        if let pin = item.pin, let id = try lookup.songID(pinnedBy: pin) { return id }
        // The usual entry is a URI as it stands, and needs none of what follows.
        if bases[0].isRoot, let id = try lookup.songID(at: URI(item.location)) { return id }
        let uris = libraryURIs(of: item)
        for uri in uris {
            if let id = try lookup.songID(at: uri) { return id }
        }
        for uri in uris {
            if let id = try lookup.songID(formerlyAt: uri) { return id }
        }
        return nil
    }

    /// The song meant by an entry that was written on another system, with its letter case or its drives.
    func songID(resembling item: PlaylistItem, in lookup: CatalogLookup, caseless: inout CaselessLookup) throws
        -> SongID?
    {
        for uri in libraryURIs(of: item) + item.windowsPaths.flatMap(endings) {
            if let id = try lookup.songID(at: uri) ?? caseless.song(at: uri) { return id }
        }
        for uri in item.windowsPaths.flatMap(endings) {
            if let id = try lookup.songID(formerlyAt: uri) { return id }
        }
        return nil
    }

    /// The song in the file that an entry names, wherever that is. Its path must be fit for a protocol line.
    func songOnDisk(_ item: PlaylistItem) -> Song? {
        for path in paths(of: item) where path.isAbsolute && path.bytes.isPrintable(limit: Tags.valueLimit) {
            if let song = try? Song(readingFileAt: FilePath(path.bytes)) { return song }
        }
        return nil
    }

    /// Each spelling of an entry from each base.
    private func paths(of item: PlaylistItem) -> [URI] {
        item.spellings.flatMap { path in
            let starts = path.hasPrefix("/") ? [.root] : bases
            return starts.compactMap { ($0 / path).normalized }
        }
    }

    func libraryURIs(of item: PlaylistItem) -> [URI] {
        paths(of: item).compactMap { $0.isAbsolute ? sources.uri(ofPath: FilePath($0.bytes)) : $0 }
    }

    /// The URIs that a path from another machine may end in, longest first. Many albums have an `01.mp3`, so a file
    /// name alone counts only if it was at the top of the drive, or in a folder that is named like the source's.
    private func endings(of names: [Bytes]) -> [URI] {
        names.indices.suffix(Self.endingLimit).flatMap { start -> [URI] in
            let ending = Array(names[start...]).joined(by: "/")
            let isBareFileName = start > 0 && start == names.count - 1
            guard isBareFileName else { return sources.all.map { $0.name / ending } }
            let folderName = Folding.caseless.apply(to: names[start - 1])
            let namesakes = sources.all.filter { Folding.caseless.apply(to: $0.path.fileName) == folderName }
            return namesakes.map { $0.name / ending }
        }
    }
}
