import Model
import Platform
import Repositories
import Sources

/// Decides which known song each new or changed file is. Where the evidence is even, it decides for none,
/// since a rating on the wrong copy is worse than one that waits.
struct IdentityMatcher: Sendable {
    struct File: Sendable {
        let uri: URI
        let signature: FileSignature
    }

    /// Weakest first.
    private enum Evidence: Int {
        case samePath, onlySongWithThisAudio, sameAudioAndTags, samePathAndAudio, sameFile
    }

    private typealias Score = (evidence: Int, sameStamp: Int, commonSuffix: Int)

    /// More copies of one recording than this are not told apart.
    private static let copyLimit: Int = 16

    private let files: [File]
    private var claims: [(file: Int, identity: Identity, score: Score)] = []

    init(files: [File]) { self.files = files }

    /// Identities above `highestKnownID` were made by this very scan.
    mutating func gatherClaims(from identities: IdentityRepository, highestKnownID: SongID) throws {
        for (index, file) in files.enumerated() {
            let print = file.signature
            var candidates = Array(try identities.identities(at: file.uri).prefix(1))
            let isComparable = print.audioHash != FileSignature.unknown.audioHash
            let sameAudio = isComparable ? try identities.identities(audioHash: print.audioHash, limit: 2) : []
            candidates +=
                sameAudio.count < 2
                ? sameAudio
                : try identities.identities(audioHash: print.audioHash, tagsHash: print.tagsHash, limit: Self.copyLimit)
            var seen: Set<SongID> = []
            for identity in candidates where identity.id <= highestKnownID && seen.insert(identity.id).inserted {
                claims.append((index, identity, Self.score(file, identity)))
            }
        }
    }

    /// Both ends of each possible move. The old one must be vacant, and so is the new one if the file has moved again
    /// since it was read.
    var pathsToCheck: Set<URI> {
        let moves = claims.filter { $0.identity.uri != files[$0.file].uri }
        return Set(moves.map { files[$0.file].uri } + moves.filter { !$0.identity.isMissing }.map(\.identity.uri))
    }

    /// By file; nil for a new song, and for a file that is no longer there.
    func match(vacantPaths: Set<URI>) -> [Identity?] {
        let available = vacantPaths.union(files.map(\.uri))
        let ranked = claims.filter { !vacantPaths.contains(files[$0.file].uri) }
            .filter { $0.identity.isMissing || available.contains($0.identity.uri) }.sorted { $0.score > $1.score }
        let rivals = Dictionary(grouping: ranked, by: \.file)
        var matches = [Identity?](repeating: nil, count: files.count)
        var taken: Set<SongID> = []
        for claim in ranked where matches[claim.file] == nil && !taken.contains(claim.identity.id) {
            let equals = rivals[claim.file, default: []].count {
                $0.score == claim.score && !taken.contains($0.identity.id)
            }
            guard equals == 1 else { continue }
            matches[claim.file] = claim.identity
            taken.insert(claim.identity.id)
        }
        return matches
    }

    private static func score(_ file: File, _ identity: Identity) -> Score {
        let (new, old) = (file.signature, identity.signature)
        let (sameAudio, sameTags, sameStamp) = (
            new.audioHash == old.audioHash, new.tagsHash == old.tagsHash, new.stamp == old.stamp
        )
        let evidence: Evidence =
            if !sameAudio || old == .unknown {
                .samePath
            } else if new.inode == old.inode && sameStamp && sameTags {
                .sameFile
            } else if file.uri == identity.uri {
                .samePathAndAudio
            } else {
                sameTags ? .sameAudioAndTags : .onlySongWithThisAudio
            }
        let commonSuffix = zip(
            file.uri.bytes.pieces(between: "/").reversed(), identity.uri.bytes.pieces(between: "/").reversed()
        )
        .prefix { $0 == $1 }.count { _ in true }
        return (evidence.rawValue, sameStamp ? 1 : 0, commonSuffix)
    }
}

/// Which known song each new or changed file of a batch is.
struct IdentityMatches: Sendable {
    /// By file; nil for a new song.
    let matches: [Identity?]
    /// The paths at which a file was seen, but is no more.
    let vacantPaths: Set<URI>
}

extension IdentityMatcher {
    /// The new and changed ones.
    static func files(in contents: [FolderContent]) -> [File] {
        contents.flatMap { content in
            content.entries.compactMap { entry in
                entry.fresh.map { File(uri: entry.indexed.song.uri, signature: $0.signature) }
            }
        }
    }

    /// Consults the user data and the disks. Nil if no song is known.
    static func verdict(on contents: [FolderContent], highestKnownID: SongID, context: ScanContext) throws
        -> IdentityMatches?
    {
        guard highestKnownID != .unknown else { return nil }
        var matcher = IdentityMatcher(files: files(in: contents))
        try context.readIdentities { try matcher.gatherClaims(from: $0, highestKnownID: highestKnownID) }
        let vacantPaths = vacant(matcher.pathsToCheck, context: context)
        return IdentityMatches(matches: matcher.match(vacantPaths: vacantPaths), vacantPaths: vacantPaths)
    }

    /// Those of these songs whose files are gone. A source that is offline still has all of its songs.
    private static func vacant(_ uris: Set<URI>, context: ScanContext) -> Set<URI> {
        var vacant: Set<URI> = []
        for (source, uris) in Dictionary(grouping: uris, by: context.sources.source(of:)) {
            guard let source else {
                vacant.formUnion(uris)
                continue
            }
            let gone = try? context.waiting(on: source) { () -> [URI] in
                try source.checkPresence(mayBeEmpty: false)
                // A track of a cue sheet has the sheet for its folder.
                return try uris.filter {
                    try Files.entry(source.path(of: $0)) == nil && Files.kind(source.path(of: $0.parent)) != .file
                }
            }
            vacant.formUnion(gone ?? [])
        }
        return vacant
    }
}
