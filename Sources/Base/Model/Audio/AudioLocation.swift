import Platform

/// Where a song's audio can be read.
public enum AudioLocation: Sendable, CustomStringConvertible {
    case file(FilePath)
    case stream(URI)

    public var description: String {
        switch self {
        case .file(let path): path.description
        case .stream(let url): url.description
        }
    }
}
