import Codecs
import Model
import Platform
import Text

/// What a client's URI refers to.
public enum Location: Sendable {
    /// A song or folder of the library, which need not exist.
    case library(URI)
    /// A file outside every source.
    case file(FilePath)
    /// The URL of a stream or a playlist.
    case remote(URI)

    /// `mayNameFiles` is for clients that may reach any file of this machine.
    public init(_ uri: URI, sources: SourceMap, mayNameFiles: Bool) throws(Failure) {
        let scheme = uri.urlScheme
        if let scheme, scheme != "file" {
            guard AudioReader.urlSchemes.contains(scheme) else { throw Failure(.argument, "Unsupported URI scheme") }
            guard Self.fitsALine(uri) else { throw Failure(.argument, "Malformed URI") }
            self = .remote(uri)
            return
        }
        let isFileURL = scheme != nil
        guard isFileURL || uri.isAbsolute else {
            self = .library(uri)
            return
        }
        guard mayNameFiles else { throw Failure(.permission, "Access to local files via TCP is not allowed") }
        let path = FilePath(uri.bytes.part(from: isFileURL ? "file://".count : 0))
        guard path.isAbsolute, Self.fitsALine(uri) else { throw Failure.malformedPath }
        self = sources.uri(ofPath: path).map(Location.library) ?? .file(path)
    }

    /// Whether a reply could carry the URI as it is.
    private static func fitsALine(_ uri: URI) -> Bool { uri.bytes.isPrintable(limit: Tags.valueLimit) }
}
