import DataFiles
import Model
import Platform
import Repositories

/// Each call keeps the order of its ids, and leaves out what has left the library.
extension Shelves {
    private static let unknownArtistName: Bytes = "Unknown Artist"

    /// Gives names their ids, and looks each up once.
    private struct CreditMaker {
        let ids: ArtistRepository
        private var known: [Bytes: Credit] = [:]

        init(_ ids: ArtistRepository) { self.ids = ids }

        mutating func credits(for names: [Bytes]) throws -> [Credit] {
            try names.map { name in
                if let credit = known[name] { return credit }
                let credit = Credit(id: try ids.id(ofShelved: name), name: name.isEmpty ? unknownArtistName : name)
                known[name] = credit
                return credit
            }
        }
    }

    /// Has nil for a song that has left, so that the cards line up with the ids.
    public func cards(ofSongs asked: some Collection<SongID>) throws -> [SongCard?] {
        let successors = try snapshot.records.successors()
        let ids = asked.map { successors[$0] ?? $0 }
        guard let lowest = ids.min(), let highest = ids.max() else { return [] }
        let rows = try snapshot.lookup.songTable.songs(ids)
        let places = Dictionary(zip(rows.map(\.id), rows.indices)) { first, _ in first }
        let bookmarks = try snapshot.lookup.readers.readUserData {
            try BookmarkRepository($0).positions(in: lowest...highest)
        }
        let eldest = try snapshot.records.eldest()
        let albumMap = try table.albumMap()
        let albumTags = try table.albums().tags
        let marks = try MarkReader(of: snapshot, withFilters: false)
        return try withArtistIDs { artistIDs in
            var maker = CreditMaker(artistIDs)
            return try ids.map { id in
                guard let song = places[id].map({ rows[$0].song }) else { return nil }
                let album = albumMap[id].album
                let tags = album != .unknown && album.number < albumTags.count ? albumTags[Int(album.number)] : nil
                let performers = song.tags.values(.artist)
                return SongCard(
                    lastingID: eldest[id] ?? id, song: song, album: tags.map { (album, AlbumShelf.name(in: $0)) },
                    artists: try maker.credits(
                        for: performers.isEmpty ? AlbumShelf.artists(in: tags ?? song.tags) : performers),
                    marks: try marks.marks(ofSong: id.number, added: song.added ?? 0), bookmark: bookmarks[id])
            }
        }
    }

    /// Throws if it has left.
    public func card(ofSong id: SongID) throws -> SongCard {
        guard case let card?? = try cards(ofSongs: [id]).first else { throw Failure.noSuchSong }
        return card
    }

    public func cards(ofAlbums ids: some Collection<AlbumID>) throws -> [AlbumCard] {
        let shelf = try table.albumShelf()
        let genres = try table.column(.genre)
        let marks = try MarkReader(of: snapshot, withFilters: true)
        return try withArtistIDs { artistIDs in
            var maker = CreditMaker(artistIDs)
            return try ids.compactMap { shelf[$0] }.map { album in
                AlbumCard(
                    id: album.id, name: album.name, sortName: album.tags[.albumSort],
                    artists: try maker.credits(for: album.artists), count: album.count, added: album.added,
                    year: album.year, genres: genres.distinctRanks(of: album.songs).map { genres.values[Int($0)] },
                    marks: marks.marks(of: album))
            }
        }
    }

    public func cards(ofArtists ids: some Collection<ArtistID>) throws -> [ArtistCard] {
        let shelf = try table.artistShelf()
        let marks = try MarkReader(of: snapshot, withFilters: true)
        return try withArtistIDs { artistIDs in
            try ids.compactMap { id in
                guard let name = try artistIDs.shelvedName(of: id), let artist = shelf[name] else { return nil }
                return ArtistCard(
                    id: id, name: name.isEmpty ? Self.unknownArtistName : name, sortName: artist.sortName,
                    albumCount: artist.albums.count, marks: marks.marks(on: .record(.artist(id))))
            }
        }
    }

    public func cards(ofFolders uris: some Collection<URI>) throws -> [FolderCard] {
        let marks = try MarkReader(of: snapshot, withFilters: true)
        return uris.map { FolderCard(uri: $0, marks: marks.marks(on: .base($0))) }
    }

    /// In alphabetical order.
    public func genres() throws -> [GenreCard] {
        let column = try table.column(.genre)
        var cards = (0..<column.values.count).map { GenreCard(name: column.values[$0]) }
        for song in try table.order() { column.forEachRank(of: song) { cards[Int($0)].songCount += 1 } }
        for album in try table.albumShelf().albums {
            for rank in column.distinctRanks(of: album.songs) { cards[Int(rank)].albumCount += 1 }
        }
        let places = column.alphabeticalPlaces
        return cards.indices.dropFirst().sorted { places[$0] < places[$1] }.map { cards[$0] }.filter {
            $0.songCount > 0
        }
    }
}
