import Codecs
import Model
import Platform
import Text

/// What a client's URI refers to.
public enum Location: Sendable {
    case library(Bytes)
    /// Outside every source.
    case file(Bytes)
    case remote(Bytes)

    public init(_ uri: Bytes, sources: Sources, mayNameFiles: Bool) throws(Failure) {
        if let scheme = uri.urlScheme, scheme != "file" {
            guard Media.urlSchemes.contains(scheme) else { throw Failure(.argument, "Unsupported URI scheme") }
            guard uri == uri.printable(limit: Tags.valueLimit) else { throw Failure(.argument, "Malformed URI") }
            self = .remote(uri)
            return
        }
        let path = uri.urlScheme == nil ? uri : uri.part(from: "file://".count)
        guard path.isAbsolutePath || uri.urlScheme != nil else {
            self = .library(uri)
            return
        }
        guard mayNameFiles else { throw Failure(.permission, "Access to local files via TCP is not allowed") }
        guard path.isAbsolutePath, path == path.printable(limit: Tags.valueLimit) else {
            throw Failure(.argument, "Malformed path")
        }
        self = sources.uri(ofPath: path).map(Location.library) ?? .file(path)
    }
}

extension Song {
    /// Reads a file that is not in the library.
    public init(readingFileAt path: Bytes) throws {
        do {
            let (status, metadata) = (try Files.status(path), try Media.metadata(at: path))
            self.init(uri: path, tags: metadata.tags, duration: metadata.duration, format: metadata.format)
            (modified, added) = (status.modified, status.modified)
        } catch let error as SystemError {
            throw error
        } catch {
            throw Failure(.missing, "No such song: \(error)")
        }
    }
}
