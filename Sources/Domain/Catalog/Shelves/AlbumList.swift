import Model
import Platform
import Text

/// A choice of albums, in an order. Equals stand by name.
public enum AlbumList: Sendable {
    case byName, byArtist, random, newest
    /// Each of these leaves out the albums that have no rating, no play or no star.
    case highestRated, mostPlayed, latestPlayed, starred
    case genre(Bytes)
    /// Backwards if the first year is the later.
    case years(from: Int, to: Int)
}

extension Shelves {
    public func albums(_ list: AlbumList, window: Range<Int>) throws -> [AlbumID] {
        let shelf = try table.albumShelf()
        func ranked(by score: (AlbumShelf.Album) -> Double?) -> [Int] {
            Self.highestFirst(shelf.albums.indices) { score(shelf.albums[$0]) }
        }
        func rankedByMarks(_ score: (MarkReader, AlbumShelf.Album) -> Double?) throws -> [Int] {
            let marks = try MarkReader(of: snapshot, withFilters: true)
            return ranked { score(marks, $0) }
        }

        let places: [Int]
        switch list {
        case .byName: places = Array(shelf.albums.indices)
        case .byArtist: places = shelf.placesByArtist
        case .random: places = shelf.albums.indices.shuffled()
        case .newest: places = ranked { Double($0.added) }
        case .highestRated: places = try rankedByMarks { $0.rating(of: $1) }
        case .mostPlayed:
            places = try rankedByMarks { marks, album in
                let count = marks.marks(of: album).playCount
                return count > 0 ? Double(count) : nil
            }
        case .latestPlayed: places = try rankedByMarks { $0.marks(of: $1).lastPlayed.map(Double.init) }
        case .starred: places = try rankedByMarks { $0.marks(on: .record(.album($1.id))).starred.map(Double.init) }
        case .genre(let name):
            let map = try table.albumMap()
            let songs = try snapshot.select(.tag(.genre, TextPattern(equalTo: name)), isOrdered: false).songIDs
            let wanted = Set(songs.map { map[$0].album })
            places = shelf.albums.indices.filter { wanted.contains(shelf.albums[$0].id) }
        case .years(let first, let last):
            let years = min(first, last)...max(first, last)
            let sign: Double = first > last ? 1 : -1
            places = ranked { $0.year.flatMap { years.contains($0) ? sign * Double($0) : nil } }
        }
        return places.within(window).map { shelf.albums[$0].id }
    }
}
