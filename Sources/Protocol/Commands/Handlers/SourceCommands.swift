import Library
import Model
import Platform
import Repositories
import Wire

/// Sources and imports. All but `mount`, `unmount` and `listmounts` are Nightjar's own.
extension Command {
    static let sourceCommands: [Command] = [
        Command("listmounts", .read, 0...0, .immediate { session, _ in session.listMounts() }),
        Command("sources", .read, 0...0, .alone { session, _ in try await session.listSources() }),
        Command("searchpaths", .read, 1...3, .alone { try await $0.searchPaths($1) }),
        Command("importstatus", .read, 0...0, .immediate { session, _ in session.showImportStatus() }),

        forOwner("mount", 2...3) { session, manager, arguments in
            guard arguments[optional: 2] ?? "selected" == "selected" else {
                throw Failure(.argument, "The third argument can only be \"selected\"")
            }
            try await manager.mount(
                arguments[0], at: folder(arguments[1]), importsAll: arguments.count == 2,
                confined: !session.peer.isUnixSocket)
        },
        forOwner("unmount", 1...1) { try await $1.unmount($2[0]) },
        forOwner("sourceset", 3...3) { try await $1.set($2[1], to: $2[2], of: $2[0]) },
        forOwner("import", 1...many) { $0.lines.line("updating_db", try await $1.pick($2, isImported: true)) },
        forOwner("unimport", 1...many) { $0.lines.line("updating_db", try await $1.pick($2, isImported: false)) },
        forOwner("importcancel", 0...0) { _, manager, _ in try await manager.cancelImport() },
        forOwner("listroots", 0...1) { session, _, arguments in
            let roots = SourceRoots(session.services.sources.settings)
            let folders = try await roots.list(arguments.first.map(folder), confined: !session.peer.isUnixSocket)
            try await session.reply.stream(folders) { session.lines.line("directory", uri: $0) }
        },
    ]

    /// From `file:///PATH`, where `%20` is a space, or from a plain absolute path.
    private static func folder(_ argument: Bytes) throws -> Bytes {
        if argument.isAbsolutePath { return argument }
        guard let path = argument.removing(prefix: "file://")?.percentDecoded, !path.contains(0) else {
            throw Failure(.argument, "Unrecognized storage URI; mount the share on this machine and give file:///PATH")
        }
        return path
    }

    /// A guest on the network may have `admin`, which stickers and outputs need, but must not browse the owner's disks.
    private static func forOwner(
        _ name: Bytes, _ argumentCounts: ClosedRange<Int>,
        _ body: @escaping @Loop (Session, SourceManager, [Bytes]) async throws -> Void
    ) -> Command {
        Command(
            name, .admin, argumentCounts,
            .alone { session, arguments in
                guard session.isOwner else { throw session.services.gate.refusal(of: name) }
                try await body(session, session.services.sourceManager, arguments)
            })
    }
}

extension Session {
    fileprivate var isOwner: Bool { permissions.contains(.admin) && (hasGivenPassword || peer.isThisMachine) }

    /// As in MPD, only a client on the Unix socket learns from this where the music is.
    fileprivate func listMounts() {
        for source in services.sources.all {
            lines.line("mount", source.name)
            if peer.isUnixSocket { lines.line("storage", source.path) }
        }
    }

    fileprivate func listSources() async throws {
        let showsPaths = isOwner
        for report in try await services.importer.reports() {
            let source = report.source
            lines.line("source", source.name)
            if showsPaths { lines.line("path", source.path) }
            lines.line("origin", text: source.isMounted ? "mount" : "config")
            lines.line(
                "state", text: report.offlineReason != nil ? "offline" : report.isScanning ? "scanning" : "online")
            if let reason = report.offlineReason { lines.line("reason", text: reason) }
            lines.line("import", text: source.importsAll ? "all" : "selected")
            lines.line("keep_offline", text: source.keepsOffline ? "yes" : "no")
            lines.line("songs", report.songCount)
            lines.line("skipped", report.skippedCount)
            if let time = report.lastScan { lines.line("last_scan", time: time) }
            guard source.keepsOffline else { continue }
            lines.line("offline_files", report.copies.files)
            lines.line("offline_missing", report.copies.missing)
            lines.line("offline_bytes", report.copies.bytes)
            if let obstacle = report.copies.obstacle { lines.line("offline_error", text: obstacle) }
        }
    }

    fileprivate func searchPaths(_ arguments: [Bytes]) async throws {
        var rest = arguments
        let window = try rest.takeWindow()
        guard rest.count == 1 else { throw Failure(.argument, "Expected TEXT [window START:END]") }
        let matches = try await services.library.read { try $0.searchPaths(arguments[0], window: window) }
        try await reply.stream(matches) { lines.line($0.isFolder ? "directory" : "file", uri: $0.uri) }
    }

    fileprivate func showImportStatus() {
        let figures = services.importer.progress
        lines.line("phase", word: figures?.phase ?? .done)
        if let job = services.importer.currentJobID { lines.line("updating_db", job) }
        lines.line("files_done", figures?.filesDone ?? 0)
        lines.line("files_total", figures?.filesTotal ?? 0)
        if let failure = figures?.failure { lines.line("error", text: failure) }
        let skipped = services.importer.skipped
        reply.postpone(rows: skipped.count) { [self] in
            try await reply.stream(skipped.sorted { $0.key < $1.key }) { uri, reason in
                lines.line("skipped", uri)
                lines.line("reason", text: reason)
            }
        }
    }
}
