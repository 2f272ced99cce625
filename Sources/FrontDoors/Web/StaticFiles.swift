import HTTP
import Platform
import WebPage

/// The files of the web player, which are part of the program.
enum StaticFiles {
    /// By the file's suffix.
    private static let mediaTypes: [Bytes: Bytes] = [
        "html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml",
    ]

    static func response(to request: Request) -> Response {
        let name = request.path == "/" ? "index.html" : request.path.part(from: 1)
        let content = name.withCString(web_page_file).map(Bytes.init(cString:))
        guard let content, !name.contains(0), let type = mediaTypes[name.fileSuffix] else {
            return .text(.notFound, "There is no such page")
        }
        let tag: Bytes = "\"\(UInt(bitPattern: StableHash(of: content).value))\""
        let headers = ["Content-Type": type + "; charset=utf-8", "Cache-Control": "no-cache", "ETag": tag]
        let isCached = request.headers["if-none-match"] == tag
        return Response(isCached ? .notModified : .ok, headers: headers, body: .whole(content))
    }
}
