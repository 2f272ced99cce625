/// A request that cannot be carried out, in words for the user.
public struct Failure: Error, Equatable, CustomStringConvertible, Sendable {
    /// The raw values are MPD's ACK codes; clients fail on any other number.
    public enum Kind: Int, Sendable {
        case argument = 2
        case password = 3
        case permission = 4
        case unknown = 5
        case missing = 50
        case queueFull = 51
        case system = 52
        case busyUpdating = 54
        case playerState = 55
        case exists = 56
    }

    public let kind: Kind
    public let description: String

    public init(_ kind: Kind, _ description: String) { (self.kind, self.description) = (kind, description) }

    public static let badPosition: Failure = Failure(.argument, "Bad song index")
    public static let noSuchSong: Failure = Failure(.missing, "No such song")
    public static let noSuchDirectory: Failure = Failure(.missing, "No such directory")
    public static let noSuchPlaylist: Failure = Failure(.missing, "No such playlist")
    public static let noCurrentSong: Failure = Failure(.playerState, "No current song")
    public static let notPlaying: Failure = Failure(.playerState, "Not playing")
}
