import JSON
import Model
import Platform
import Text

/// A song as ListenBrainz wants to be told of it. What its rules would refuse is left out.
struct Submission: Sendable {
    /// These keep a listen below the service's 10,240 bytes, even if every character must be escaped.
    private static let textLimit: Int = 1000
    private static let listLimit: Int = 10
    private static let genreLimit: Int = 64

    let tags: Tags
    let duration: TimeSpan?
    /// When it began, in seconds since 1970. Nil for what is playing now.
    let time: Int?

    /// The service takes no listen without these two.
    var isComplete: Bool { [artist, tags[.title]].allSatisfy { $0?.trimmed.isEmpty == false } }

    var description: String { "\(artist ?? "") - \(tags[.title] ?? "")" }

    var json: JSON {
        let details: JSON = .object([
            ("media_player", .text(Bytes(Product.name))),
            ("submission_client", .text(Bytes(Product.name))),
            ("submission_client_version", .text(Bytes(Product.version))),
            ("duration_ms", duration.flatMap { $0.milliseconds > 0 ? .integer($0.milliseconds) : nil }),
            ("tracknumber", tags[.track]?.leadingInteger.map(JSON.integer)),
            ("tags", list(tags.values(.genre).map { $0.printable(limit: Self.genreLimit) })),
            ("recording_mbid", ids(.trackID).first.map(JSON.text)),
            ("track_mbid", ids(.releaseTrackID).first.map(JSON.text)),
            ("release_mbid", ids(.albumID).first.map(JSON.text)),
            ("release_group_mbid", ids(.releaseGroupID).first.map(JSON.text)),
            ("artist_mbids", list(ids(.artistID))),
            ("work_mbids", list(ids(.workID))),
        ])
        let metadata: JSON = .object([
            ("artist_name", text(artist)), ("track_name", text(tags[.title])), ("release_name", text(tags[.album])),
            ("additional_info", details),
        ])
        return .object([("listened_at", time.map(JSON.integer)), ("track_metadata", metadata)])
    }

    private var artist: Bytes? {
        let artists = tags.values(.artist)
        return artists.isEmpty ? tags[.albumArtist] : artists.joined(by: ", ")
    }

    private func text(_ value: Bytes?) -> JSON? { value.map { .text($0.printable(limit: Self.textLimit)) } }

    private func list(_ values: [Bytes]) -> JSON? {
        values.isEmpty ? nil : .array(values.prefix(Self.listLimit).map(JSON.text))
    }

    /// The well-formed UUIDs. Taggers join several with a slash or a semicolon.
    private func ids(_ tag: Tag) -> [Bytes] {
        let pieces = tags.values(tag).flatMap { $0.replacing("/", with: ";").pieces(between: ";") }
        return pieces.map(\.trimmed.lowercasedASCII).filter { id in
            id.pieces(between: "-").map(\.count) == [8, 4, 4, 4, 12] && id.allSatisfy("0123456789abcdef-".utf8.contains)
        }
    }
}
