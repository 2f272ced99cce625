import Model
import Platform
import Text

/// Reads PLS, whose lines such as `File1=a.mp3` and `Title1=One` make up entries by their numbers.
enum PLSReader {
    /// Stands in for the number in a bare `File=`, as some stations write their only entry.
    private static let missingNumber: Int = .min

    static func items(in content: Bytes, text: TextDecoder, limit: Int) throws(Failure) -> [PlaylistItem] {
        var items: [Int: PlaylistItem] = [:]
        for line in content.textLines {
            guard let (before, after) = line.cut(at: "=") else { continue }
            let key = before.trimmed.lowercasedASCII
            let value = text.decode(after).trimmed
            let name = Bytes(key.array.prefix { $0.isLetter })
            let digits = key.part(from: name.count)
            guard let number = digits.isEmpty ? missingNumber : digits.integer else { continue }

            var item = items[number] ?? PlaylistItem(location: "")
            switch name {
            // Windows Media servers write `Ref1`.
            case "file", "ref": item.location = value.unquoted ?? value
            case "title": item.tags = Tags([(.title, value)])
            case "length": item.duration = value.leadingInteger.map(TimeSpan.seconds)
            default: continue
            }
            items[number] = item
            guard items.count <= limit else { throw .playlistTooLong(limit: limit) }
        }
        return items.sorted { $0.key < $1.key }.map(\.value).filter { !$0.location.isEmpty }
    }
}
