/// A folder or file that a search of the sources' paths has found, whether or not it is imported.
public struct PathMatch: Sendable {
    public let uri: URI
    public let isFolder: Bool

    public init(uri: URI, isFolder: Bool) {
        self.uri = uri
        self.isFolder = isFolder
    }
}
