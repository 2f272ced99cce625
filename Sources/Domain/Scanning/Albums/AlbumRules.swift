import Model
import Platform

/// The definition of an album. First each home is divided, and then the parts that are kin are joined.
enum AlbumRules {
    /// Fewer artists than this do not make a compilation.
    private static let leastArtistsOfCompilation: Int = 3
    /// How many compilations of one name a folder's songs are offered to.
    private static let namesakeLimit: Int = 16

    // MARK: Within one home

    static func divide(_ songs: [AlbumSong], in home: AlbumHome) -> [AlbumDraft] {
        songs.divided(by: \.name).flatMap { namesakes in
            let isUntagged = namesakes[0].name.isEmpty
            if isUntagged { return dividedByRelease(namesakes, in: home) }
            return dividedByArtist(namesakes).flatMap(dividedByYear).flatMap { album in
                // Songs that lack the id go with those that have it, if those agree.
                let releases = Set(album.compactMap(\.release))
                guard releases.count == 1, let release = releases.first else {
                    return dividedByRelease(album, in: home)
                }
                return [AlbumDraft(home: home, kin: .release(release), songs: album)]
            }
        }
    }

    private static func dividedByRelease(_ songs: [AlbumSong], in home: AlbumHome) -> [AlbumDraft] {
        songs.divided(by: \.release).map { AlbumDraft(home: home, kin: kin(of: $0, in: home), songs: $0) }
    }

    private static func kin(of songs: [AlbumSong], in home: AlbumHome) -> AlbumDraft.Kin? {
        let first = songs[0]
        if let release = first.release { return .release(release) }
        guard !first.name.isEmpty else { return nil }
        if songs.contains(where: \.isOnCompilation) { return .compilation(name: first.name) }
        guard songs.allSatisfy({ $0.tags[.disc] != nil }) else { return nil }
        let hasOneArtist = songs.allSatisfy { $0.artist == first.artist }
        return .discs(parent: home.uri.parent, name: first.name, artist: hasOneArtist ? first.artist : "")
    }

    /// Artists have albums of their own if their track numbers clash, or if they are named as album artists.
    /// Where many artists share one run of track numbers, it is a compilation all the same.
    private static func dividedByArtist(_ songs: [AlbumSong]) -> [[AlbumSong]] {
        let groups = songs.divided(by: \.artist)
        guard groups.count > 1 else { return groups }
        let albumArtistCount = groups.count { $0.contains(where: \.hasAlbumArtist) }
        let namesSeveralAlbumArtists = albumArtistCount > 1 && !songs.contains(where: \.isOnCompilation)
        if namesSeveralAlbumArtists {
            return groups.count >= leastArtistsOfCompilation && shareOneRun(songs) ? [songs] : groups
        }
        return clash(groups) && !areScattered(groups) ? groups : [songs]
    }

    /// One artist's albums of one name are told apart by their years, if their track numbers clash.
    private static func dividedByYear(_ songs: [AlbumSong]) -> [[AlbumSong]] {
        let positions = songs.compactMap(\.position)
        guard Set(positions).count < positions.count else { return [songs] }
        let groups = songs.divided(by: \.year)
        let hasOneArtist = songs.allSatisfy { $0.artist == songs[0].artist }
        return hasOneArtist && clash(groups) && !areScattered(groups) ? groups : [songs]
    }

    /// Whether the groups are many and hold fewer than two songs each, on average.
    private static func areScattered(_ groups: [[AlbumSong]]) -> Bool {
        groups.count >= leastArtistsOfCompilation && groups.count * 2 > groups.joined().count
    }

    /// Whether two groups have a song at the same position.
    private static func clash(_ groups: [[AlbumSong]]) -> Bool {
        let positions = groups.flatMap { Set($0.compactMap(\.position)) }
        return Set(positions).count < positions.count
    }

    /// Whether each song has a position of its own, and most positions up to the last are taken.
    private static func shareOneRun(_ songs: [AlbumSong]) -> Bool {
        let positions = Set(songs.compactMap(\.position))
        let lastTracks = Dictionary(positions.map { ($0.disc, Double($0.track)) }, uniquingKeysWith: max)
        return positions.count == songs.count && Double(2 * songs.count) > lastTracks.values.reduce(0, +)
    }

    // MARK: Across homes

    static func join(_ parts: [AlbumDraft]) -> [AlbumDraft] {
        parts.sorted { $0.home < $1.home }.divided(by: \.kin).flatMap { kindred in
            switch kindred[0].kin {
            case nil: kindred
            case .release: [joined(kindred)]
            case .compilation: joinedCompilations(kindred)
            case .discs: haveDifferentDiscs(kindred) ? [joined(kindred)] : kindred
            }
        }
    }

    private static func haveDifferentDiscs(_ parts: [AlbumDraft]) -> Bool {
        let discs = parts.flatMap { Set($0.songs.map { $0.tags[.disc] }) }
        return Set(discs).count == discs.count
    }

    /// Compilations of one name stay apart where several songs of each have track numbers that clash.
    private static func joinedCompilations(_ parts: [AlbumDraft]) -> [AlbumDraft] {
        var albums: [(parts: [AlbumDraft], positions: Set<AlbumSong.Position>)] = []
        for part in parts.sorted(by: { $0.songs.count > $1.songs.count }) {
            let positions = Set(part.songs.compactMap(\.position))
            let withRoom = albums.indices.suffix(namesakeLimit).first {
                positions.isDisjoint(with: albums[$0].positions)
            }
            if let index = withRoom ?? (part.songs.count == 1 ? albums.indices.first : nil) {
                albums[index].parts.append(part)
                albums[index].positions.formUnion(positions)
            } else {
                albums.append(([part], positions))
            }
        }
        return albums.map { joined($0.parts.sorted { $0.home < $1.home }) }
    }

    private static func joined(_ parts: [AlbumDraft]) -> AlbumDraft {
        AlbumDraft(home: parts[0].home, kin: parts[0].kin, songs: parts.flatMap(\.songs))
    }
}
