import Model
import Platform

/// A number that every song has one of. The raw values are stored, and lie above those of tags.
public enum NumberField: Int, CaseIterable, Sendable {
    case modified = 100
    case added, duration, format
    /// How much text the main tags of ranked search have.
    case searchTextLength

    /// The song's cell in this column. Times are in seconds since 1970, durations in milliseconds, and what is unknown
    /// is zero.
    public func value(of song: Song) -> UInt32 {
        let value: Int? =
            switch self {
            case .modified: song.modified
            case .added: song.added
            case .duration: song.duration?.milliseconds
            case .format: song.format?.packed
            case .searchTextLength: song.tags.byteCount(of: SearchText.mainTags)
            }
        return UInt32(clamping: value ?? 0)
    }
}
