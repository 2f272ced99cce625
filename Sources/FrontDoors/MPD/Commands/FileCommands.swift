import Artwork
import Model
import Platform
import Services
import Text

/// The commands that read the music's own files.
enum FileCommands {
    static let all: [Command] = [
        .alone("listfiles", 0...1, using: FileReader.self, listFiles),
        .alone("readcomments", 1...1, using: FileReader.self) { files, call in
            try await call.reply.stream(files.comments(of: URI(call[0]))) { key, value in
                if fitsAReply(key: key, value: value) { call.lines.line(named: key, value) }
            }
        },
        .alone("getfingerprint", 1...1, using: FileReader.self) { files, call in
            call.lines.line("chromaprint", try await files.fingerprint(of: URI(call[0])))
        },
        .alone("lyrics", 1...1, using: FileReader.self) { files, call in
            try await call.reply.stream(files.lyrics(of: URI(call[0])).lines) { line in
                call.lines.line("line", line.text)
                if let start = line.start { call.lines.line("start", start) }
            }
        },
        .alone("chapters", 1...1, using: FileReader.self) { files, call in
            try await call.reply.stream(files.chapters(of: URI(call[0])).enumerated()) { number, chapter in
                call.lines.line("chapter", number)
                call.lines.line("start", chapter.start)
                call.lines.line("end", chapter.end)
                if let title = chapter.title { call.lines.line("Title", title) }
            }
        },
        .alone("albumart", 2...2, using: FileReader.self) { files, call in
            guard let piece = try await piece(files, call, find: files.cover) else {
                throw Failure(.missing, "No file exists")
            }
            call.lines.line("size", piece.totalSize)
            call.lines.binary(piece.data)
        },
        .alone("readpicture", 2...2, using: FileReader.self) { files, call in
            guard let piece = try await piece(files, call, find: files.embeddedCover) else { return }
            call.lines.line("size", piece.totalSize)
            if let type = piece.mimeType { call.lines.line("type", type) }
            call.lines.binary(piece.data)
        },
    ]

    @Loop private static func listFiles(_ files: FileReader, _ call: CommandCall) async throws {
        let listing = try await files.listFiles(in: call.folderOrRoot)
        let lines = call.lines
        for name in listing.mounts { lines.line("directory", name) }
        try await call.reply.stream(listing.entries) { entry in
            guard !entry.name.hasLineBreak, entry.name.isValidUTF8 else { return }
            switch entry.status.kind {
            case .file:
                lines.line("file", verbatim: entry.name)
                lines.line("size", entry.status.size)
            case .folder:
                lines.line("directory", verbatim: entry.name)
            default:
                return
            }
            lines.line("Last-Modified", time: entry.status.modified)
        }
    }

    private static func fitsAReply(key: Bytes, value: Bytes) -> Bool {
        let isWord =
            key.byte(at: 0).isLetter && key.count <= 64 && key.allSatisfy { $0.isLetter || $0 == "_" || $0 == "-" }
        // A key that starts like the end of a reply would put clients out of step.
        let isReserved = ["OK", "ACK", "list_OK", "binary"].contains(where: key.hasPrefix)
        let hasControlCharacter = value.contains { $0 < 0x20 }
        return isWord && !isReserved && !hasControlCharacter
    }

    /// `URI OFFSET`. The picture is looked for with the first piece alone.
    @Loop private static func piece(_ files: FileReader, _ call: CommandCall, find: @Loop (URI) async throws -> Cover?)
        async throws -> PicturePiece?
    {
        let uri = URI(call[0])
        let offset = try call[1].asUnsigned()
        let last = call.session.lastCover
        let isContinued = offset > 0 && last?.command == call.name && last?.uri == uri
        guard let cover = isContinued ? last?.cover : try await find(uri),
            let piece = try await files.piece(of: cover, at: offset, count: call.session.binaryLimit)
        else { return nil }
        guard offset <= piece.totalSize else { throw Failure(.argument, "Bad file offset") }
        call.session.lastCover = (call.name, uri, cover)
        return piece
    }
}
