import Platform

/// What clients have said of the sources. Where they have said nothing, the configuration decides.
public struct SourceSettings: Sendable {
    /// What they have said of one source.
    public struct Entry: Sendable {
        /// Nil for a source that the configuration defines.
        public var mountedPath: FilePath?
        public var importsAll: Bool?
        public var keepsOffline: Bool?
        /// Whether its settings or picks have changed, and no scan has caught up with them yet.
        public var awaitsScan: Bool = false

        public init() {}
    }

    /// By the source's name.
    public var entries: [URI: Entry] = [:]
    /// Whether a file or folder is imported, for those that a client has picked. The nearest pick above a file decides.
    public var picks: [URI: Bool] = [:]

    public init() {}

    public subscript(name: URI) -> Entry {
        get { entries[name] ?? Entry() }
        set { entries[name] = newValue }
    }

    /// The configured sources and then the mounted ones, with these settings applied.
    public func sources(besides configured: [Source]) -> [Source] {
        var sources = configured
        for (name, entry) in entries.sorted(by: { $0.key < $1.key }) {
            guard let path = entry.mountedPath, !configured.contains(where: { $0.name == name }) else { continue }
            var mounted = Source(name: name, path: path)
            mounted.isMounted = true
            sources.append(mounted)
        }
        return sources.map { source in
            var source = source
            source.importsAll = self[source.name].importsAll ?? source.importsAll
            source.keepsOffline = self[source.name].keepsOffline ?? source.keepsOffline
            return source
        }
    }
}
