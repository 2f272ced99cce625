import Model
import Platform
import Repositories
import Text

/// Things that share the first letter of their sort names, or `#` for all that have no letter with cases there.
public struct LetterGroup<Item: Sendable>: Sendable {
    public let letter: Bytes
    public fileprivate(set) var items: [Item] = []
}

extension Shelves {
    /// The album artists, by their sort names.
    public func artistsByLetter() throws -> [LetterGroup<ArtistID>] {
        let artists = try table.artistShelf().artists.filter(\.hasOwnAlbums)
        return try withArtistIDs { ids in
            Self.byLetter(
                try artists.compactMap { artist in try ids.id(ofShelved: artist.name).map { (artist.sortKey, $0) } })
        }
    }

    public func topFoldersByLetter() throws -> [LetterGroup<URI>] {
        Self.byLetter(try folders(in: .root).map { (Folding.forgiving.apply(to: $0.bytes), $0) })
    }

    private static func byLetter<Item>(_ items: [(name: Bytes, item: Item)]) -> [LetterGroup<Item>] {
        var groups: [Bytes: LetterGroup<Item>] = [:]
        for (name, item) in items {
            let letter = name.text.first.flatMap { $0.isCased ? Bytes($0.uppercased()) : nil } ?? "#"
            groups[letter, default: LetterGroup(letter: letter)].items.append(item)
        }
        return groups.values.sorted { $0.letter < $1.letter }
    }
}
