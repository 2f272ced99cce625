import HTTP
import Platform

/// The files of the web player, which are part of the program.
enum StaticFiles {
    /// By the file's suffix.
    private static let mediaTypes: [Bytes: Bytes] = [
        "html": "text/html; charset=utf-8", "css": "text/css; charset=utf-8", "js": "text/javascript; charset=utf-8",
        "svg": "image/svg+xml", "png": "image/png", "webmanifest": "application/manifest+json",
    ]
    private static let workerName: Bytes = "service-worker.js"

    /// By their names.
    private static let files: [Bytes: Bytes] = {
        var files: [Bytes: Bytes] = [:]
        var version = StableHash(of: "")
        for (name, content) in PageFile.all {
            files[name] = content
            version.add(StableHash(of: content).value)
        }
        // The worker keeps the other files on the device. Browsers install it anew whenever its text changes.
        let names = files.keys.filter { $0 != workerName }.sorted().map { "\"\($0)\"" as Bytes }.joined(by: ", ")
        let page: Bytes = "const PAGE = { version: \"\(UInt(bitPattern: version.value))\", files: [\(names)] };\n"
        files[workerName] = files[workerName].map { page + $0 }
        return files
    }()

    static func response(to request: Request) -> Response {
        let name = request.path == "/" ? "index.html" : request.path.part(from: 1)
        guard let content = files[name], let type = mediaTypes[name.fileSuffix] else {
            return .text(.notFound, "There is no such page")
        }
        let tag: Bytes = "\"\(UInt(bitPattern: StableHash(of: content).value))\""
        let headers = ["Content-Type": type, "Cache-Control": "no-cache", "ETag": tag]
        let isCached = request.headers["if-none-match"] == tag
        return Response(isCached ? .notModified : .ok, headers: headers, body: .whole(content))
    }
}
