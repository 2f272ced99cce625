import Model
import Platform
import Repositories
import Sources

/// Which known song each new or changed file of a batch is.
struct IdentityMatches: Sendable {
    /// In the order of the batch's `freshFiles`; nil for a new song.
    let songByFile: [Identity?]
    /// The URIs at which a file was seen, but is no more.
    let vacantURIs: Set<URI>

    /// Consults the user data and the disks. Nil if no song is known.
    init?(for contents: [FolderContent], highestKnownID: SongID, context: ScanContext) throws {
        guard highestKnownID != .unknown else { return nil }
        var matcher = IdentityMatcher(files: contents.freshFiles)
        try context.readIdentities { try matcher.gatherClaims(from: $0, highestKnownID: highestKnownID) }
        vacantURIs = Self.vacant(among: matcher.urisToCheck, context: context)
        songByFile = matcher.match(vacantURIs: vacantURIs)
    }

    /// Those of the URIs whose files are gone. A source that is offline still has all of its songs.
    private static func vacant(among uris: Set<URI>, context: ScanContext) -> Set<URI> {
        var vacant: Set<URI> = []
        for (source, uris) in Dictionary(grouping: uris, by: context.sources.source(of:)) {
            guard let source else {
                vacant.formUnion(uris)
                continue
            }
            let gone = try? context.waiting(on: source) { () -> [URI] in
                try source.checkPresence(mayBeEmpty: false)
                return try uris.filter { try !hasFile(at: $0, in: source) }
            }
            vacant.formUnion(gone ?? [])
        }
        return vacant
    }

    private static func hasFile(at uri: URI, in source: Source) throws -> Bool {
        if try Files.entry(source.path(of: uri)) != nil { return true }
        // A track of a cue sheet has the sheet for its folder.
        return Files.kind(source.path(of: uri.parent)) == .file
    }
}
