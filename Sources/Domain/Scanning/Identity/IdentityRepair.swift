import Model
import Platform
import Repositories
import SQLite
import Sources

/// Finds where the identities disagree with the index. They do after a batch whose identities were written but whose
/// songs were not, and when a new index lacks songs that have vanished since the old one was last updated.
struct IdentityRepair: Sendable {
    /// With the place that the index gives each.
    private(set) var misplaced: [(identity: Identity, uri: URI)] = []
    private(set) var absent: [Identity] = []

    init(index: Database, context: ScanContext) throws {
        let songs = SongRepository(index)
        let unscanned = try context.sources.all.filter {
            try ScanRepository(index).lastScan(of: $0) == nil
        }
        try context.readIdentities { identities in
            try identities.forEachIdentity { identity in
                if let uri = try songs.uri(of: identity.id) {
                    if identity.isMissing || identity.uri != uri { misplaced.append((identity, uri)) }
                } else if !identity.isMissing, identity.signature != .unknown,
                    context.sources.source(of: identity.uri).map(unscanned.contains) != true
                {
                    absent.append(identity)
                }
            }
        }
    }

    func mend(_ identities: IdentityRepository) throws {
        for (identity, uri) in misplaced {
            try identities.update(identity, uri: uri, signature: identity.signature)
        }
        for identity in absent { try identities.markMissing(identity.id, from: identity.uri, at: Time.now) }
    }
}
