import Catalog
import Model
import Offline
import Platform
import Scanning
import Sources

/// A source's name and, for a caller that may know it, its place on disk.
public struct Mount: Sendable {
    public let name: URI
    public let path: FilePath?
}

/// A source, and how it is doing.
public struct SourceReport: Sendable {
    public enum State: Sendable {
        case online
        case scanning
        case offline(reason: String)
    }

    public let mount: Mount
    /// Whether a client has added it, rather than the configuration.
    public let isMounted: Bool
    public let importsAll: Bool
    public let state: State
    public let songCount: Int
    public let skippedCount: Int
    /// In seconds since 1970.
    public let lastScan: Int?
    /// Nil unless it is kept offline.
    public let copies: OfflineCopier.Status?
}

/// Looking at the sources and their scans.
public struct SourceReader: Service {
    public nonisolated static let permission: Permissions = .read

    private let caller: Caller
    private var backend: Backend { caller.backend }

    public init(_ grant: Grant) { caller = grant.caller }

    public var mounts: [Mount] {
        backend.sources.all.map { Mount(name: $0.name, path: caller.mayNameFiles ? $0.path : nil) }
    }

    public var runningScan: ScanJobID? { backend.scans.currentJobID }

    /// How far the running scan has come, or else how the last one ended.
    public var scanStatus: ScanStatus? { backend.scans.status }

    /// The files that scans have left out, with the reasons.
    public var skippedFiles: [URI: String] { backend.scans.skipped }

    /// Only the owner learns the paths from these.
    public func reports() async throws -> [SourceReport] {
        let songCounts = try await songCounts()
        let offlineReasons = await backend.sourceProbe.offlineReasons(
            hasSongs: { songCounts[$0.name, default: 0] > 0 }, latestAnswer: backend.scans.latestAnswer)
        let skipped = Dictionary(grouping: skippedFiles.keys) { backend.sources.source(of: $0)?.name }
        let isOwner = caller.isOwner
        return try backend.sources.all.map { source in
            let isScanning = backend.scans.currentSource == source.name
            return SourceReport(
                mount: Mount(name: source.name, path: isOwner ? source.path : nil), isMounted: source.isMounted,
                importsAll: source.importsAll,
                state: offlineReasons[source.name].map { .offline(reason: $0) } ?? (isScanning ? .scanning : .online),
                songCount: songCounts[source.name] ?? 0, skippedCount: skipped[source.name]?.count ?? 0,
                lastScan: try backend.catalog.lookUp { try $0.lastScan(of: source) },
                copies: source.keepsOffline ? backend.offlineCopier.status(of: source) : nil)
        }
    }

    private func songCounts() async throws -> [URI: Int] {
        try await backend.catalog.read { [names = backend.sources.all.map(\.name)] snapshot in
            var counts: [URI: Int] = [:]
            for name in names { counts[name] = try snapshot.songCount(below: name) }
            // The named sources lie below the root, but are not its own.
            let inNamedSources = counts.filter { !$0.key.isRoot }.values.reduce(0, +)
            counts[.root]? -= inNamedSources
            return counts
        }
    }
}
