import Platform
import Text

/// Finds the audio file that a cue sheet means. Sheets often still name the WAV file that was ripped, in the letter
/// case of Windows.
public struct AudioNames {
    /// Of files with one name, a sheet most likely means the first of these. Videos have none of them.
    private static let usualSuffixes: [Bytes] = [
        "flac", "wav", "ape", "wv", "tta", "tak", "aiff", "aif", "m4a", "mp3", "ogg", "opus", "mpc", "wma",
    ]

    private let names: Set<Bytes>
    /// The best name for each folded one.
    private var byFoldedName: [Bytes: Bytes] = [:]
    /// The same for each folded name with or without its suffix.
    private var byFoldedStem: [Bytes: Bytes] = [:]

    public init(_ names: [Bytes]) {
        self.names = Set(names)
        let ranked = names.map { (Self.usualSuffixes.firstIndex(of: $0.fileSuffix) ?? .max, $0) }
        for (_, name) in ranked.sorted(by: >) {
            byFoldedName[Self.folded(name)] = name
            byFoldedStem[Self.folded(name)] = name
            byFoldedStem[Self.folded(name.withoutSuffix)] = name
        }
    }

    /// The file with this name, or else with this name in another case, or else with another suffix too.
    public func find(_ wanted: Bytes) -> Bytes? {
        if names.contains(wanted) { return wanted }
        return byFoldedName[Self.folded(wanted)] ?? byFoldedStem[Self.folded(wanted.withoutSuffix)]
    }

    private static func folded(_ name: Bytes) -> Bytes { Folding.caseless.apply(to: name) }
}
