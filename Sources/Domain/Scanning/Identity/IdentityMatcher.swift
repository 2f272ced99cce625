import Model
import Platform
import Repositories
import Sources

/// Decides which known song each new or changed file is: one with its audio, and with its inode or else its path.
/// Any other file is a new song, which `Succession` may later have stand in for a missing one.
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
        let song: Identity
        let rank: Rank
        /// Whether the song may still be at its own path, since a file can have several.
        let needsVacancy: Bool
    }

    private let fileCount: Int
    private var claims: [Claim] = []

    /// Identities above `highestKnownID` were made by this very scan, and do not count.
    init(files: [File], identities: IdentityRepository, highestKnownID: SongID) throws {
        fileCount = files.count
        for (index, file) in files.enumerated() {
            let candidates =
                try identities.identities(at: file.uri, audioHash: file.signature.audioHash)
                + [true, false].flatMap { try identities.copies(of: file.signature, arePresent: $0) }
            let inThisFile = Set(candidates.filter { file.signature.isOfSameFile(as: $0.signature) }.map(\.id))
            for song in candidates where song.id <= highestKnownID {
                let isSameFile = inThisFile.contains(song.id)
                let hasSameURI = file.uri == song.uri
                guard isSameFile || hasSameURI else { continue }
                // A file that was found while its old path was out of reach has become two songs, one the other's heir.
                let isLatest = song.heir.map(inThisFile.contains) != true
                let rank = Rank(
                    [isSameFile, isLatest, hasSameURI, !song.isMissing], then: [file.uri.sharedEnding(with: song.uri)])
                claims.append(
                    Claim(fileIndex: index, song: song, rank: rank, needsVacancy: !hasSameURI && !song.isMissing))
            }
        }
    }

    /// The song that each file is, in their order; nil for a new song. It looks at the songs' old paths.
    func match(context: ScanContext) throws -> [Identity?] {
        let departed = Self.departed(among: claims.filter(\.needsVacancy).map(\.song), context: context)
        let possible = claims.filter { !$0.needsVacancy || departed.contains($0.song.id) }
        var matches = [Identity?](repeating: nil, count: fileCount)
        var taken: Set<SongID> = []
        for claim in possible.sorted(by: { $0.rank > $1.rank }) where matches[claim.fileIndex] == nil {
            if taken.insert(claim.song.id).inserted { matches[claim.fileIndex] = claim.song }
        }
        try context.cancellation.check()
        return matches
    }

    /// Those of the songs whose files are no longer at their paths. A source that is offline still has all of its own.
    private static func departed(among songs: [Identity], context: ScanContext) -> Set<SongID> {
        var departed: Set<SongID> = []
        for (source, songs) in Dictionary(grouping: songs, by: { context.sources.source(of: $0.uri) }) {
            guard let source, (try? context.checkPresence(of: source)) != nil else { continue }
            let songsByFolder = Dictionary(grouping: songs, by: \.uri.parent)
            let outcomes = try? context.examine(songsByFolder.keys, in: source) { folder in
                try songsByFolder[folder, default: []].filter { try !isAtItsPath($0, in: source) }
            }
            for case (_, .success(let songs)) in outcomes ?? [] { departed.formUnion(songs.map(\.id)) }
        }
        return departed
    }

    private static func isAtItsPath(_ song: Identity, in source: Source) throws -> Bool {
        let path = source.path(of: song.uri)
        if let entry = try Files.entry(path) { return Int(bitPattern: entry.status.inode) == song.signature.inode }
        // A track of a cue sheet has the sheet for its folder.
        return try Files.entry(path.parent)?.status.kind == .file
    }
}

extension URI {
    /// How many names the two share at their ends. A folder that is moved keeps the names within it.
    func sharedEnding(with other: URI) -> Int {
        zip(bytes.pieces(between: "/").reversed(), other.bytes.pieces(between: "/").reversed()).prefix { $0 == $1 }
            .count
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
