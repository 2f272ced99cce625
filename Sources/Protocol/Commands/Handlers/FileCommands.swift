import Codecs
import Library
import Model
import Platform
import Text
import Wire

/// The commands that read the music itself. They run on the file threads, so a hung mount stalls only them.
extension Command {
    static let fileCommands: [Command] = [
        Command("listfiles", .read, 0...1, .alone { try await $0.listFiles(rooted($1)) }),
        Command("readcomments", .read, 1...1, .alone { try await $0.readComments($1[0]) }),
        Command("getfingerprint", .read, 1...1, .alone { try await $0.sendFingerprint($1[0]) }),
        Command("albumart", .read, 2...2, .alone { try await $0.sendPicture($1, kind: "albumart", load: $0.cover) }),
        Command(
            "readpicture", .read, 2...2,
            .alone { try await $0.sendPicture($1, kind: "readpicture", load: $0.embeddedPicture) }),
    ]
}

extension Session {
    fileprivate func listFiles(_ uri: Bytes) async throws {
        let (location, sources) = (try location(uri), services.sources)
        guard sources.source(of: uri)?.name.isEmpty != false || !Sources.isHidden(uri.cut(at: "/")?.after ?? "") else {
            throw Failure.noSuchDirectory
        }
        let mounts = uri.isEmpty ? sources.all.map(\.name).filter { !$0.isEmpty } : []
        let showsAll = sources.source(of: uri)?.name.isEmpty != false
        let entries: [FolderEntry] = try await sources.workers(for: uri).run {
            switch location {
            case .library(let uri):
                uri.isEmpty && sources.root == nil
                    ? [] : try Files.list(sources.path(of: uri)).filter { showsAll || Sources.isShown($0) }
            case .file(let path): try Files.list(path)
            case .remote: throw Failure(.argument, "Unsupported URI scheme")
            }
        }
        for name in mounts { lines.line("directory", name) }
        try await reply.stream(entries) { entry in
            guard !entry.name.hasLineBreak, entry.name.isValidUTF8, !mounts.contains(entry.name) else { return }
            switch entry.status.kind {
            case .file:
                lines.line("file", uri: entry.name)
                lines.line("size", entry.status.size)
            case .folder: lines.line("directory", uri: entry.name)
            default: return
            }
            lines.line("Last-Modified", time: entry.status.modified)
        }
    }

    fileprivate func readComments(_ uri: Bytes) async throws {
        let comments = try await withSongFile(uri) { try Media.comments(at: $0) }
        try await reply.stream(comments) { key, value in
            // A key that starts like the end of a reply would put clients out of step.
            let isPlainKey =
                key.byte(at: 0).isLetter && key.count <= 64 && key.allSatisfy { $0.isLetter || $0 == "_" || $0 == "-" }
            guard isPlainKey, !["OK", "ACK", "list_OK", "binary"].contains(where: key.hasPrefix),
                !value.contains(where: { $0 < 0x20 })
            else { return }
            lines.line(named: key, value)
        }
    }

    fileprivate func sendFingerprint(_ uri: Bytes) async throws {
        guard let reference = try await songs(at: uri, expandingFolders: false).first else { throw Failure.noSuchSong }
        let range = try await services.library.read { try $0.song(reference).range }
        let fingerprint = try await withSongFile(uri) { try Media.fingerprint(at: $0, range: range) }
        lines.line("chromaprint", fingerprint)
    }

    fileprivate func embeddedPicture(_ uri: Bytes) async throws -> Picture? {
        try await withSongFile(uri) { try Media.picture(at: $0) }
    }

    /// `uri` names a song, or a folder if it ends in a slash. Without an image file, a song's own picture serves.
    fileprivate func cover(_ uri: Bytes) async throws -> Picture? {
        var picture: Picture?
        switch try location(uri) {
        case .file(let path):
            picture = try await WorkerPool.files.run { Covers.picture(inFolder: path.parent, within: "/") }
        case .library(let uri): picture = try await services.covers.picture(for: uri)
        case .remote: break
        }
        guard let picture else { throw Failure(.missing, "No file exists") }
        return picture
    }

    fileprivate func sendPicture(_ arguments: [Bytes], kind: Bytes, load: @Loop (Bytes) async throws -> Picture?)
        async throws
    {
        let (key, offset) = (kind + arguments[0], try arguments[1].asUnsigned())
        guard let picture = offset > 0 && lastPicture?.key == key ? lastPicture?.picture : try await load(arguments[0])
        else { return }
        guard offset <= picture.data.count else { throw Failure(.argument, "Bad file offset") }
        let chunk = picture.data.part(from: offset, count: binaryLimit)
        lastPicture = chunk.isEmpty ? nil : (key, picture)
        lines.line("size", picture.data.count)
        if let type = picture.mimeType, kind == "readpicture" { lines.line("type", type) }
        lines.binary(chunk)
    }

    /// Runs `body` on a file thread with the path of a song's audio.
    func withSongFile<Result: Sendable>(_ uri: Bytes, _ body: @escaping @Sendable (Bytes) throws -> Result) async throws
        -> Result
    {
        guard let reference = try await songs(at: uri, expandingFolders: false).first else { throw Failure.noSuchSong }
        let song = try await services.library.read { try $0.song(reference) }
        let isLocal = song.id == nil || services.sources.offlineCopy(of: song.fileURI) != nil
        return try await (isLocal ? .files : services.sources.workers(for: song.uri)).run {
            [sources = services.sources] in
            do { return try body(sources.location(of: song)) } catch let error as SystemError where error.isMissingFile
            {
                throw Failure.noSuchSong
            }
        }
    }
}
