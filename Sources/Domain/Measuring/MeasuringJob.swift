import Codecs
import Model
import Platform
import Repositories

/// The measuring of one programme, a song at a time.
struct MeasuringJob {
    /// Whether the library has changed since it began, so that its songs need another look afterwards.
    var mayBeOutdated: Bool = false

    private let programme: Programme
    /// The songs that have not been opened yet. Those that were never measured come first.
    private(set) var unopened: [Programme.Member]
    /// The songs with gain tags. They are decoded last, and only if others need the level of the whole album.
    private var tagged: [Programme.Member] = []
    private var measured: [(member: Programme.Member, level: MeasuredLevel)] = []
    private var meters: [LoudnessMeter] = []
    /// False once a file was out of reach. The album's level then waits for another attempt.
    private var isComplete: Bool = true

    init(_ programme: Programme) {
        self.programme = programme
        unopened =
            programme.members.filter { $0.measurement == nil } + programme.members.filter { $0.measurement != nil }
    }

    var songs: [SongID] { programme.members.map(\.id) }

    /// The song to decode next, and whether that is only for its album's sake. Nil when all is done.
    var next: (member: Programme.Member, isForAlbum: Bool)? {
        if let member = unopened.first { return (member, false) }
        return measured.isEmpty || !isComplete ? nil : tagged.first.map { ($0, true) }
    }

    /// Puts these songs first, in their order.
    mutating func hurry(_ songs: [SongID]) {
        let places = Dictionary(zip(songs, 0...), uniquingKeysWith: min)
        unopened.sort { places[$0.id] ?? .max < places[$1.id] ?? .max }
    }

    /// Takes what came of `next`, which is nil if its file was out of reach. Returns what to save.
    mutating func take(_ finding: LoudnessFinding?) -> [SongID: LoudnessRecord] {
        guard let (member, isForAlbum) = next else { return [:] }
        if isForAlbum { tagged.removeFirst() } else { unopened.removeFirst() }
        var records: [SongID: LoudnessRecord] = [:]
        switch finding {
        case nil:
            isComplete = false
            // Those would be decoded again only for the album's sake.
            unopened.removeAll { $0.measurement != nil }
        case .tagged:
            tagged.append(member)
            records[member.id] = .tagged(stamp: member.stamp)
        case .unreadable: records[member.id] = .unreadable(stamp: member.stamp)
        case .measured(let meter):
            meters.append(meter)
            guard !isForAlbum, let level = LoudnessMeter.level(of: [meter]) else { break }
            measured.append((member, level))
            // An earlier level of its album serves until there is a new one.
            let measurement = Measurement(track: level, album: member.measurement?.album)
            records[member.id] = .measured(measurement, content: member.content, albumContent: nil)
        }
        if next == nil, isComplete { records.merge(finalRecords) { _, final in final } }
        return records
    }

    private var finalRecords: [(SongID, LoudnessRecord)] {
        let album = programme.isAlbum ? LoudnessMeter.level(of: meters) : nil
        let whole = programme.content
        return measured.map { member, level in
            (
                member.id,
                .measured(Measurement(track: level, album: album), content: member.content, albumContent: whole)
            )
        }
    }
}
