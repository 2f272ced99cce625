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

    /// Throws if the disk that was at this folder is away: its mount point is empty, or the link to it leads nowhere.
    /// One whose mount point or link has been removed is not away, but gone. May block.
    @Sendable public func checkPresence(ofDiskAt uri: URI) throws {
        let isAway: Bool
        do {
            isAway = try !Files.hasVisibleEntries(path(of: uri))
        } catch let error where error.isMissingFile {
            isAway = try Files.isLink(path(of: uri))
        }
        guard !isAway else { throw Failure(.system, "its disk is away. Its songs stay until this name is removed") }
    }
}
