import CCurl
import Platform

/// Makes requests through libcurl, one at a time, and keeps the connection between them. Every call may block.
public final class HTTPClient {
    /// What a server has answered.
    public struct Reply: Sendable {
        public let status: Int
        /// Those of the headers that were asked for.
        public let headers: [String: Bytes]
        /// Its start, if it is long.
        public let body: Bytes
    }

    /// Why there is no reply. It holds nothing of the request.
    public struct Failure: Error, CustomStringConvertible {
        public let description: String
    }

    private static let bodyLimit: Int = 64 << 10
    private static let secondsToAnswer: Int = 30

    private let curl: CurlFunctions
    private let handle: UnsafeMutableRawPointer
    private var body: Bytes = Bytes()

    public init() throws(Failure) {
        var table = CurlFunctions()
        if let cause = curl_load(&table) { throw Failure(description: "libcurl is missing: \(String(cString: cause))") }
        guard let handle = table.curl_easy_init() else { throw Failure(description: "libcurl cannot start") }
        curl = table
        self.handle = handle
        curl_set_number(curl, handle, CURLOPT_NOSIGNAL, 1)
        curl_set_number(curl, handle, CURLOPT_TIMEOUT, Self.secondsToAnswer)
        curl_set_receiver(
            curl, handle,
            { data, _, count, context in
                guard let context else { return 0 }
                Unmanaged<HTTPClient>.fromOpaque(context).takeUnretainedValue().receive(
                    UnsafeRawBufferPointer(start: data, count: count))
                return count
            }, Unmanaged.passUnretained(self).toOpaque())
    }

    deinit { curl.curl_easy_cleanup(handle) }

    /// `text` must hold no zero. A redirect is not followed, since it would take the headers elsewhere.
    public func post(_ text: Bytes, to url: Bytes, headers: [Bytes], reading wanted: [String]) throws(Failure) -> Reply
    {
        var list: UnsafeMutablePointer<curl_slist>?
        defer { curl.curl_slist_free_all(list) }
        for header in headers { list = header.withCString { curl.curl_slist_append(list, $0) } }
        curl_set_pointer(curl, handle, CURLOPT_HTTPHEADER, list)
        url.withCString { curl_set_pointer(curl, handle, CURLOPT_URL, $0) }
        text.withCString { curl_set_pointer(curl, handle, CURLOPT_COPYPOSTFIELDS, $0) }
        body = Bytes()
        let code = curl.curl_easy_perform(handle)
        guard code == CURLE_OK else {
            throw Failure(description: curl.curl_easy_strerror(code).map { String(cString: $0) } ?? "")
        }
        return Reply(
            status: curl_status(curl, handle), headers: wanted.reduce(into: [:]) { $0[$1] = header($1) }, body: body)
    }

    private func receive(_ data: UnsafeRawBufferPointer) { body.array += data.prefix(Self.bodyLimit - body.count) }

    private func header(_ name: String) -> Bytes? {
        var header: UnsafeMutablePointer<curl_header>?
        let lastRequest: Int32 = -1
        _ = curl.curl_easy_header(handle, name, 0, CURL_PLAIN_HEADER, lastRequest, &header)
        return header.map { Bytes(cString: $0.pointee.value) }
    }
}
