import Platform

/// The part of something that a request is to be answered with.
public struct RequestedPart: Sendable {
    /// Empty if the request asks for what lies beyond the end.
    public let bytes: Range<Int>
    let status: Response.Status
    /// They tell the client which part it gets, and that it may ask for others.
    let headers: [String: Bytes]
}

extension Request {
    /// What its `Range` header asks of `size` bytes whose entity tag is `tag`.
    /// That is the whole if the header is missing or malformed, has several ranges, or is meant for another version.
    public func part(ofSize size: Int, tag: Bytes) -> RequestedPart {
        var common: [String: Bytes] = ["Accept-Ranges": "bytes", "ETag": tag]
        let isForThisVersion = headers["if-range"].map { $0 == tag } ?? true
        guard isForThisVersion, let bytes = headers["range"]?.byteRange(ofSize: size) else {
            return RequestedPart(bytes: 0..<size, status: .ok, headers: common)
        }
        let shown: Bytes = bytes.isEmpty ? "*" : "\(bytes.lowerBound)-\(bytes.upperBound - 1)"
        common["Content-Range"] = "bytes \(shown)/\(size)"
        return RequestedPart(
            bytes: bytes, status: bytes.isEmpty ? .rangeNotSatisfiable : .partialContent, headers: common)
    }
}

extension Bytes {
    /// The bytes that this `Range` header names. Nil unless it names one range.
    func byteRange(ofSize size: Int) -> Range<Int>? {
        guard let (first, last) = trimmed.lowercasedASCII.removing(prefix: "bytes=")?.cut(at: "-"),
            (first + last).allSatisfy(\.isDigit)
        else { return nil }
        switch (first.leadingInteger, last.leadingInteger) {
        case (nil, nil): return nil
        case (nil, let count?): return Swift.max(0, size - count)..<size
        case (let start?, nil): return Swift.min(start, size)..<size
        case (let start?, let end?): return start <= end ? (start..<end + 1).clamped(to: 0..<size) : nil
        }
    }
}

extension Response {
    public init(_ part: RequestedPart, headers: [String: Bytes], body: Body) {
        let isRefused = part.status == .rangeNotSatisfiable
        self.init(part.status, headers: headers.merging(part.headers) { $1 }, body: isRefused ? .whole(Bytes()) : body)
    }
}
