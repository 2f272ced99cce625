import HTTP
import Platform
import WebPage

/// The files of the web player, which are part of the program.
enum StaticFiles {
    private static let types: [Bytes: Bytes] = [
        "html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml",
    ]

    static func response(to request: Request) -> Response {
        let name = request.path == "/" ? "index.html" : request.path.part(from: 1)
        guard let content = name.withCString(web_page_file).map(Bytes.init(cString:)), let type = types[name.fileSuffix]
        else { return .text(.notFound, "There is no such page") }
        let tag: Bytes = "\"\(UInt(bitPattern: StableHash(of: content).value))\""
        let headers = ["Content-Type": type + "; charset=utf-8", "Cache-Control": "no-cache", "ETag": tag]
        return Response(request.headers["if-none-match"] == tag ? .notModified : .ok, headers: headers, body: content)
    }
}
