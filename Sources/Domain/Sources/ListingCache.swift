import Platform

/// Remembers some of the names in a few folders, for as long as those do not change.
final class ListingCache: Sendable {
    private static let folderLimit: Int = 64
    /// A file system may give two changes the same time if they are this close, in seconds.
    private static let coarsestClock: Int = 2

    private let isWanted: @Sendable (Bytes) -> Bool
    private let listings: Locked<[FilePath: (status: FileStatus, names: [Bytes])]> = Locked([:])

    init(keeping isWanted: @escaping @Sendable (Bytes) -> Bool) { self.isWanted = isWanted }

    /// The wanted names. May block.
    func names(in folder: FilePath) throws -> [Bytes] {
        let status = try Files.status(folder)
        if let known = listings.withLock({ $0[folder] }), known.status == status { return known.names }
        let isSettled = !(Time.now - Self.coarsestClock...Time.now + Self.coarsestClock).contains(status.modified)
        var names: [Bytes] = []
        try Files.forEachItem(in: folder) { if isWanted($0.name) { names.append($0.name) } }
        guard isSettled else { return names }
        listings.withLock { listings in
            if listings.count >= Self.folderLimit { listings.remove(at: listings.startIndex) }
            listings[folder] = (status, names)
        }
        return names
    }
}
