import Model
import Platform
import Repositories

/// Decides which known song each new or changed file is. Where the evidence is even, it decides for none,
/// since a rating on the wrong copy is worse than one that waits.
struct IdentityMatcher: Sendable {
    /// A new or changed file, or such a track of a cue sheet.
    struct File: Sendable {
        let uri: URI
        let signature: FileSignature
    }

    /// A known song that a file may be.
    private struct Claim {
        /// An index into `files`.
        let fileIndex: Int
        let identity: Identity
        let score: MatchScore
    }

    /// More copies of one recording than this are not told apart.
    private static let copyLimit: Int = 16

    private let files: [File]
    private var claims: [Claim] = []

    init(files: [File]) { self.files = files }

    /// Finds the known songs that each file may be. Identities above `highestKnownID` were made by this very scan,
    /// and do not count.
    mutating func gatherClaims(from identities: IdentityRepository, highestKnownID: SongID) throws {
        for (index, file) in files.enumerated() {
            let lastAtThisURI = try identities.identities(at: file.uri).prefix(1)
            let withThisAudio = try Self.songs(withAudioOf: file.signature, in: identities)
            var claimed: Set<SongID> = []
            for identity in lastAtThisURI + withThisAudio where identity.id <= highestKnownID {
                let isNew = claimed.insert(identity.id).inserted
                guard isNew else { continue }
                claims.append(Claim(fileIndex: index, identity: identity, score: MatchScore(of: file, as: identity)))
            }
        }
    }

    /// The URIs at both ends of each possible move, of which `match` must know whether they have a file.
    /// The old one must be vacant. The new one is vacant if the file has moved again since it was read.
    var urisToCheck: Set<URI> {
        var uris: Set<URI> = []
        for claim in claims {
            let newURI = files[claim.fileIndex].uri
            guard newURI != claim.identity.uri else { continue }
            uris.insert(newURI)
            if !claim.identity.isMissing { uris.insert(claim.identity.uri) }
        }
        return uris
    }

    /// The song that each file is, in their order. It is nil for a new song, and for a file that is no longer there.
    func match(vacantURIs: Set<URI>) -> [Identity?] {
        let bestFirst = possibleClaims(vacantURIs: vacantURIs).sorted { $0.score > $1.score }
        let claimsByFile = Dictionary(grouping: bestFirst, by: \.fileIndex)
        var matches = [Identity?](repeating: nil, count: files.count)
        var taken: Set<SongID> = []
        for claim in bestFirst {
            let isStillOpen = matches[claim.fileIndex] == nil && !taken.contains(claim.identity.id)
            guard isStillOpen else { continue }
            let equallyGoodCount = claimsByFile[claim.fileIndex, default: []].count { other in
                other.score == claim.score && !taken.contains(other.identity.id)
            }
            guard equallyGoodCount == 1 else { continue }
            matches[claim.fileIndex] = claim.identity
            taken.insert(claim.identity.id)
        }
        return matches
    }

    /// The claims whose file is still there, and whose song is not still where it was.
    private func possibleClaims(vacantURIs: Set<URI>) -> [Claim] {
        // A song's hold on its URI ends when the file there is gone, and also when that file has changed.
        let releasedURIs = vacantURIs.union(files.map(\.uri))
        return claims.filter { claim in
            let isFileThere = !vacantURIs.contains(files[claim.fileIndex].uri)
            let isSongFree = claim.identity.isMissing || releasedURIs.contains(claim.identity.uri)
            return isFileThere && isSongFree
        }
    }

    /// The only song with this audio, or if there are several, those that also have these tags.
    private static func songs(withAudioOf file: FileSignature, in identities: IdentityRepository) throws -> [Identity] {
        guard file.audioHash != FileSignature.unknown.audioHash else { return [] }
        let firstTwo = try identities.identities(audioHash: file.audioHash, limit: 2)
        guard firstTwo.count > 1 else { return firstTwo }
        return try identities.identities(audioHash: file.audioHash, tagsHash: file.tagsHash, limit: copyLimit)
    }
}

extension [FolderContent] {
    /// The new and changed files of these folders, in the order of their entries.
    var freshFiles: [IdentityMatcher.File] {
        var files: [IdentityMatcher.File] = []
        for content in self {
            for case .fresh(let fresh) in content.entries {
                files.append(IdentityMatcher.File(uri: fresh.song.uri, signature: fresh.signature))
            }
        }
        return files
    }
}
