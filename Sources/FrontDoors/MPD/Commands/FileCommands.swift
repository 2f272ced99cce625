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
        .alone("albumart", 2...2, using: FileReader.self) { files, call in
            try await sendPiece(of: call, showsType: false) { uri in
                guard let cover = try await files.cover(of: uri) else { throw Failure(.missing, "No file exists") }
                return cover
            }
        },
        .alone("readpicture", 2...2, using: FileReader.self) { files, call in
            try await sendPiece(of: call, showsType: true, load: files.embeddedPicture)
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

    /// `URI OFFSET`. The picture is loaded for the first piece, and kept for those that follow.
    @Loop private static func sendPiece(
        of call: CommandCall, showsType: Bool, load: @Loop (URI) async throws -> Picture?
    )
        async throws
    {
        let uri = URI(call[0])
        let offset = try call[1].asUnsigned()
        let last = call.session.lastPicture
        let isContinued = offset > 0 && last?.command == call.name && last?.uri == uri
        guard let picture = isContinued ? last?.picture : try await load(uri) else { return }
        guard offset <= picture.data.count else { throw Failure(.argument, "Bad file offset") }
        let piece = picture.data.part(from: offset, count: call.session.binaryLimit)
        call.session.lastPicture = piece.isEmpty ? nil : (call.name, uri, picture)
        call.lines.line("size", picture.data.count)
        if showsType, let type = picture.mimeType { call.lines.line("type", type) }
        call.lines.binary(piece)
    }
}
