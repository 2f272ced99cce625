import Model
import Platform

extension Source {
    /// Throws, with the reason, if the source is offline. May block.
    /// An empty folder is most often the mount point of a disk that is not mounted.
    public func checkPresence(mayBeEmpty: Bool) throws {
        let hasEntries: Bool
        do { hasEntries = try Files.hasVisibleEntries(path) } catch { throw Failure(.system, error.reason) }
        guard hasEntries || mayBeEmpty else { throw Failure(.system, "its folder is empty") }
    }
}
