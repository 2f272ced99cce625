import Platform

/// The cookies that a station has set, which some ask for with each part of an HLS stream.
/// FFmpeg would send a cookie without a domain to every host.
struct CookieJar {
    private static let hostLimit: Int = 16

    /// Lines in the form of `Set-Cookie`, which is how FFmpeg takes and gives them.
    private var linesByHost: [Bytes: Bytes] = [:]

    mutating func keep(_ lines: Bytes, from url: Bytes) {
        guard !lines.isEmpty, linesByHost.count < Self.hostLimit || linesByHost[Self.host(of: url)] != nil else {
            return
        }
        linesByHost[Self.host(of: url)] = lines
    }

    /// The host's own, or else those that name a domain, which FFmpeg compares with the host.
    func lines(for url: Bytes) -> Bytes {
        if let own = linesByHost[Self.host(of: url)] { return own }
        let all = linesByHost.values.flatMap { $0.pieces(between: "\n") }
        return all.filter { $0.lowercasedASCII.includes("domain=") }.joined(by: "\n")
    }

    private static func host(of url: Bytes) -> Bytes {
        url.withoutCredentials.pieces(between: "/").dropFirst(2).first?.lowercasedASCII ?? ""
    }
}
