import Codecs
import Model
import Platform
import Text

/// What a client's URI refers to.
public enum Location: Sendable {
    case library(URI)
    /// Outside every source.
    case file(FilePath)
    case remote(URI)

    /// `mayNameFiles` is for clients that may reach any file of this machine.
    public init(_ uri: URI, sources: SourceMap, mayNameFiles: Bool) throws(Failure) {
        let fitsALine = uri.bytes == uri.bytes.printable(limit: Tags.valueLimit)
        if let scheme = uri.urlScheme, scheme != "file" {
            guard AudioReader.urlSchemes.contains(scheme) else { throw Failure(.argument, "Unsupported URI scheme") }
            guard fitsALine else { throw Failure(.argument, "Malformed URI") }
            self = .remote(uri)
            return
        }
        let isFileURL = uri.urlScheme != nil
        guard isFileURL || uri.isAbsolute else {
            self = .library(uri)
            return
        }
        guard mayNameFiles else { throw Failure(.permission, "Access to local files via TCP is not allowed") }
        let path = FilePath(uri.bytes.part(from: isFileURL ? "file://".count : 0))
        guard path.isAbsolute, fitsALine else { throw Failure.malformedPath }
        self = sources.uri(ofPath: path).map(Location.library) ?? .file(path)
    }
}

extension Song {
    /// Reads a file that is not in the library.
    public init(readingFileAt path: FilePath) throws {
        do {
            let (status, metadata) = (try Files.status(path), try AudioReader.metadata(at: .file(path)))
            self.init(uri: URI(path.bytes), tags: metadata.tags, duration: metadata.duration, format: metadata.format)
            (modified, added) = (status.modified, status.modified)
        } catch let error as SystemError {
            throw error
        } catch {
            throw Failure(.missing, "No such song: \(error)")
        }
    }
}
