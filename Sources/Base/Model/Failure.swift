/// A request that cannot be carried out, in words for the user. Each front door maps the kind to its own codes.
public struct Failure: Error, Equatable, CustomStringConvertible, Sendable {
    /// What sort of thing went wrong.
    public enum Kind: Sendable {
        /// The request itself is wrong.
        case argument
        case password
        case permission
        /// The request is unknown, or cannot apply to this thing.
        case notPossible
        case missing
        case queueFull
        /// The machine is at fault, not the request.
        case system
        case busyUpdating
        /// The request needs a song that is playing or current.
        case playerState
        case exists
    }

    public let kind: Kind
    public let description: String

    public init(_ kind: Kind, _ description: String) {
        self.kind = kind
        self.description = description
    }

    public static let badPosition: Failure = Failure(.argument, "Bad song index")
    public static let malformedPath: Failure = Failure(.argument, "Malformed path")
    public static let noSuchSong: Failure = Failure(.missing, "No such song")
    public static let noSuchDirectory: Failure = Failure(.missing, "No such directory")
    public static let noSuchPlaylist: Failure = Failure(.missing, "No such playlist")
    public static let noCurrentSong: Failure = Failure(.playerState, "No current song")
    public static let notPlaying: Failure = Failure(.playerState, "Not playing")
}
