import Platform

/// Where a song's audio can be read.
public enum AudioLocation: Sendable {
    case file(FilePath)
    case stream(URI)
}
