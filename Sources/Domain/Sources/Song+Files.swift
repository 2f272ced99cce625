import Codecs
import Model
import Platform

extension Song {
    /// Reads a file that is not in the library. May block.
    public init(readingFileAt path: FilePath) throws {
        do {
            let status = try Files.status(path)
            let metadata = try AudioReader.metadata(at: .file(path))
            self.init(uri: URI(path.bytes), tags: metadata.tags, duration: metadata.duration, format: metadata.format)
            modified = status.modified
            added = status.modified
        } catch let error as SystemError {
            throw error
        } catch {
            throw Failure(.missing, "No such song: \(error)")
        }
    }
}
