import Model
import Platform
import Repositories

/// How likely a file is to be a certain known song. Each property decides only where those before it are equal.
struct MatchScore: Comparable, Sendable {
    /// What the file has in common with the song, weakest first.
    private enum Evidence: Comparable {
        case sameURI
        case onlySongWithThisAudio
        case sameAudioAndTags
        case sameURIAndAudio
        /// The audio, tags, inode, size and time all agree.
        case sameFile
    }

    private let evidence: Evidence
    private let hasSameStamp: Bool
    /// How many names the two URIs share at their ends. A folder that is moved keeps the names within it.
    private let sharedNameCount: Int

    /// The song must have been at the file's URI, or be one that `IdentityMatcher` has found by the file's audio.
    init(of file: IdentityMatcher.File, as song: Identity) {
        evidence = Self.evidence(for: file, as: song)
        hasSameStamp = file.signature.stamp == song.signature.stamp
        let names = file.uri.bytes.pieces(between: "/").reversed()
        let formerNames = song.uri.bytes.pieces(between: "/").reversed()
        sharedNameCount = zip(names, formerNames).prefix { $0 == $1 }.count
    }

    static func < (left: MatchScore, right: MatchScore) -> Bool {
        if left.evidence != right.evidence { return left.evidence < right.evidence }
        if left.hasSameStamp != right.hasSameStamp { return right.hasSameStamp }
        return left.sharedNameCount < right.sharedNameCount
    }

    private static func evidence(for file: IdentityMatcher.File, as song: Identity) -> Evidence {
        let new = file.signature
        let old = song.signature
        let hasSameAudio = new.audioHash == old.audioHash && old != .unknown
        guard hasSameAudio else { return .sameURI }
        if new == old { return .sameFile }
        if file.uri == song.uri { return .sameURIAndAudio }
        return new.tagsHash == old.tagsHash ? .sameAudioAndTags : .onlySongWithThisAudio
    }
}
