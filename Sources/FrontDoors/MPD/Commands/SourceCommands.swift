import Model
import Offline
import Platform
import Scanning
import Services

/// Sources and imports. All but `mount`, `unmount` and `listmounts` are Nightjar's own.
enum SourceCommands {
    static let all: [Command] = [
        .immediate("listmounts", 0...0, using: SourceReader.self) { sources, call in
            for mount in sources.mounts {
                call.lines.line("mount", mount.name)
                if let path = mount.path { call.lines.line("storage", path.bytes) }
            }
        },
        .alone("sources", 0...0, using: SourceReader.self) { sources, call in
            for report in try await sources.reports() { write(report, to: call.lines) }
        },
        .alone("searchpaths", 1...3, using: LibraryReader.self, searchPaths),
        .immediate("importstatus", 0...0, using: SourceReader.self, showImportStatus),

        .alone("mount", 2...3, using: SourceEditor.self) { sources, call in
            let importsAll = call.arguments.count == 2
            guard importsAll || call[2] == "selected" else {
                throw Failure(.argument, "The third argument can only be \"selected\"")
            }
            try await sources.mount(URI(call[0]), at: folder(call[1]), importsAll: importsAll)
        },
        .alone("unmount", 1...1, using: SourceEditor.self) { sources, call in try await sources.unmount(URI(call[0])) },
        .alone("sourceset", 3...3, using: SourceEditor.self) { sources, call in
            try await sources.set(call[1], to: call[2], of: URI(call[0]))
        },
        pick("import", isImported: true),
        pick("unimport", isImported: false),
        .alone("importcancel", 0...0, using: SourceEditor.self) { sources, _ in try await sources.cancelImport() },
        .alone("listroots", 0...1, using: SourceEditor.self) { sources, call in
            let folders = try await sources.folders(in: call[optional: 0].map(folder))
            try await call.reply.stream(folders) { call.lines.line("directory", verbatim: $0.bytes) }
        },
    ]

    private static func pick(_ name: Bytes, isImported: Bool) -> Command {
        .alone(name, 1...Command.many, using: SourceEditor.self) { sources, call in
            let job = try await sources.pick(call.arguments.map { URI($0) }, isImported: isImported)
            call.lines.line("updating_db", job.number)
        }
    }

    /// From `file:///PATH`, where `%20` is a space, or from a plain absolute path.
    private static func folder(_ argument: Bytes) throws -> FilePath {
        if argument.hasPrefix("/") { return FilePath(argument) }
        guard let path = argument.removing(prefix: "file://")?.percentDecoded, !path.contains(0) else {
            throw Failure(.argument, "Unrecognized storage URI; mount the share on this machine and give file:///PATH")
        }
        return FilePath(path)
    }

    private static func write(_ report: SourceReport, to lines: ReplyBuffer) {
        lines.line("source", report.mount.name)
        if let path = report.mount.path { lines.line("path", path.bytes) }
        lines.line("origin", text: report.isMounted ? "mount" : "config")
        switch report.state {
        case .online:
            lines.line("state", text: "online")
        case .scanning:
            lines.line("state", text: "scanning")
        case .offline(let reason):
            lines.line("state", text: "offline")
            lines.line("reason", text: reason)
        }
        lines.line("import", text: report.importsAll ? "all" : "selected")
        lines.line("keep_offline", text: report.copies == nil ? "no" : "yes")
        lines.line("songs", report.songCount)
        lines.line("skipped", report.skippedCount)
        if let time = report.lastScan { lines.line("last_scan", time: time) }
        guard let copies = report.copies else { return }
        lines.line("offline_files", copies.files)
        lines.line("offline_missing", copies.missing)
        lines.line("offline_bytes", copies.bytes)
        if let obstacle = copies.obstacle { lines.line("offline_error", text: obstacle) }
    }

    @Loop private static func searchPaths(_ library: LibraryReader, _ call: CommandCall) async throws {
        var rest = call.arguments
        let window = try rest.takeWindow()
        guard rest.count == 1 else { throw Failure(.argument, "Expected TEXT [window START:END]") }
        try await call.reply.stream(library.searchPaths(rest[0], window: window)) { match in
            call.lines.line(match.isFolder ? "directory" : "file", match.uri)
        }
    }

    @Loop private static func showImportStatus(_ sources: SourceReader, _ call: CommandCall) {
        let status = sources.scanStatus
        let lines = call.lines
        lines.line("phase", word: status?.phase ?? .done)
        if let job = sources.runningScan { lines.line("updating_db", job.number) }
        lines.line("files_done", status?.filesDone ?? 0)
        lines.line("files_total", status?.filesTotal ?? 0)
        if let failure = status?.failure { lines.line("error", text: failure) }
        let skipped = sources.skippedFiles
        call.reply.postpone(rows: skipped.count) {
            try await call.reply.stream(skipped.sorted { $0.key < $1.key }) { uri, reason in
                // The name may be just what no reply can carry, so it is cleaned like any text.
                lines.line("skipped", uri.bytes)
                lines.line("reason", text: reason)
            }
        }
    }
}
