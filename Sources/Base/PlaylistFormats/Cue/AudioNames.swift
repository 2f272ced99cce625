import Platform
import Text

/// Finds the audio file that a cue sheet means. Sheets often still name the WAV file that was ripped, in the letter
/// case of Windows.
public struct AudioNames {
    private let names: Set<Bytes>
    /// The first name in byte order for each folded one.
    private var byFoldedName: [Bytes: Bytes] = [:]
    /// The same for each folded name with or without its suffix.
    private var byFoldedStem: [Bytes: Bytes] = [:]

    public init(_ names: [Bytes]) {
        self.names = Set(names)
        for name in names.sorted(by: >) {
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
