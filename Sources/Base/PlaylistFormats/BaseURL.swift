import CURIParser
import Model
import Platform

/// The address of a remote playlist, against which liburiparser resolves its entries as RFC 3986 says.
///
/// Real addresses hold spaces, stray percent signs and any other byte, which liburiparser refuses. So it is handed
/// them escaped, and its result is unescaped once, which gives back the spelling that came in.
struct BaseURL {
    private let escaped: Bytes

    init(_ address: URI) {
        let withoutFragment = address.bytes.cut(at: "#")?.before ?? address.bytes
        let (scheme, rest) = withoutFragment.cut(at: ":") ?? ("", withoutFragment)
        escaped = scheme + ":" + Self.escaping(rest)
    }

    /// The whole URL that an entry means. One that is whole already stays as it is.
    func resolving(_ entry: Bytes) throws(Failure) -> URI {
        guard entry.urlScheme == nil else { return URI(entry) }
        let resolved = Self.withParsed(escaped) { base in
            Self.withParsed(Self.escaping(entry)) { reference in Self.resolve(reference, against: base) }
        }
        guard let resolved else { throw Failure(.argument, "An entry of the playlist is no address") }
        return URI(resolved.percentDecoded)
    }

    /// Escapes all but what gives a reference its shape: the slashes, the dots and the `?` before the query.
    private static func escaping(_ text: Bytes) -> Bytes {
        guard let (path, query) = text.cut(at: "?") else { return text.percentEncoded }
        return path.percentEncoded + "?" + query.percentEncoded
    }

    /// The parsed form points into the text, so it lasts only for the call of `body`.
    private static func withParsed(_ text: Bytes, _ body: (UnsafePointer<UriUriA>) -> Bytes?) -> Bytes? {
        text.withCString { characters in
            var parsed = UriUriA()
            guard uriParseSingleUriA(&parsed, characters, nil) == URI_SUCCESS else { return nil }
            defer { uriFreeUriMembersA(&parsed) }
            return body(&parsed)
        }
    }

    private static func resolve(_ reference: UnsafePointer<UriUriA>, against base: UnsafePointer<UriUriA>) -> Bytes? {
        var resolved = UriUriA()
        guard uriAddBaseUriA(&resolved, reference, base) == URI_SUCCESS else { return nil }
        defer { uriFreeUriMembersA(&resolved) }
        var length: Int32 = 0
        guard uriToStringCharsRequiredA(&resolved, &length) == URI_SUCCESS else { return nil }
        var text = [CChar](repeating: 0, count: Int(length) + 1)
        guard uriToStringA(&text, &resolved, length + 1, nil) == URI_SUCCESS else { return nil }
        return Bytes(cString: text)
    }
}
