import Model
import Platform
import Repositories
import SQLite
import Sources

/// Finds where the identities disagree with the index. They do after a batch whose identities were written but whose
/// songs were not, and when a new index lacks songs that have vanished since the old one was last updated.
struct IdentityRepair: Sendable {
    /// The songs that the index has, but that their identities call missing or place elsewhere, with the index's URI.
    private var misplaced: [(identity: Identity, uri: URI)] = []
    /// The songs that the index lacks, though their identities do not call them missing.
    private var absent: [Identity] = []
    /// The songs whose date added is another in the index.
    private(set) var misdated: [SongID] = []

    /// The songs whose identities it changes.
    var songs: [SongID] { misplaced.map(\.identity.id) + absent.map(\.id) }

    init(index: Database, context: ScanContext) throws {
        let songs = SongRepository(index)
        let unscanned = try context.sources.all.filter { try ScanRepository(index).lastScan(of: $0) == nil }
        /// Whether a scan that is still to come decides about this song.
        func awaitsScan(_ identity: Identity) -> Bool {
            let isKnownByURIAlone = identity.signature == .unknown
            return isKnownByURIAlone || context.sources.source(of: identity.uri).map(unscanned.contains) == true
        }
        try context.readIdentities { identities in
            try identities.forEachIdentity { identity in
                if let song = try songs.song(identity.id)?.song {
                    if identity.isMissing || identity.uri != song.uri { misplaced.append((identity, song.uri)) }
                    if identity.added != song.added { misdated.append(identity.id) }
                } else if !identity.isMissing, !awaitsScan(identity) {
                    absent.append(identity)
                }
            }
        }
    }

    /// Makes the identities say what the index says.
    func apply(to identities: IdentityRepository) throws {
        for (identity, uri) in misplaced {
            try identities.update(identity, uri: uri, signature: identity.signature)
        }
        for identity in absent { try identities.markMissing(identity.id, from: identity.uri) }
    }
}
