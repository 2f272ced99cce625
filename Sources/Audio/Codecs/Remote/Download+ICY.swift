import FFmpeg
import Model
import Platform
import Text

/// What an Icecast or SHOUTcast station says beside its audio.
extension Download {
    private static let titleStart: Bytes = "StreamTitle='"

    /// The station's name and what it says is playing.
    func icyTags(text: TextDecoder) -> Tags {
        var tags = Tags()
        if let title = icyTitle { tags.add(.title, text.decode(title).trimmed) }
        for line in icyHeaders.pieces(between: "\n") {
            guard let (name, value) = line.cut(at: ":"), name.lowercasedASCII == "icy-name" else { continue }
            tags.add(.name, text.decode(value).trimmed)
        }
        return tags
    }

    /// The title ends at the next field or else at the last apostrophe, since titles hold them and nothing is escaped.
    private var icyTitle: Bytes? {
        let metadata = icyMetadata
        guard let start = metadata.offset(of: Self.titleStart) else { return nil }
        let rest = metadata.part(from: start + Self.titleStart.count)
        return rest.first(rest.offset(of: "';Stream") ?? rest.array.lastIndex(of: UInt8(ascii: "'")) ?? rest.count)
    }
}
