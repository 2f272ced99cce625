import Codecs
import Model
import Platform
import PlaylistFormats
import Text

/// A playlist's entry, once it has been looked for.
public enum ResolvedItem: Sendable {
    case found(SongReference)
    case missing(URI)

    var isMissing: Bool { if case .missing = self { true } else { false } }

    /// An entry is found as a stream if it is an address that can be played, and is missing otherwise.
    init(asStream item: PlaylistItem) {
        let url = URI(item.location.printable(limit: Tags.valueLimit))
        guard let scheme = url.urlScheme, AudioReader.urlSchemes.contains(scheme) else {
            self = .missing(url)
            return
        }
        let duration = item.duration.flatMap { $0 > .zero ? $0 : nil }
        self = .found(.other(Song(uri: url, tags: item.tags, duration: duration)))
    }
}
