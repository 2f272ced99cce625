import Platform

/// What a server proves its name with. Both parts are PEM.
public struct TLSIdentity: Sendable {
    /// The two parts are no pair that the library can use.
    public struct Unusable: Error {}

    /// The server's own comes first, and then those that vouch for it.
    let certificates: Bytes
    let key: Bytes

    public init(certificates: Bytes, key: Bytes) {
        self.certificates = certificates
        self.key = key
    }
}
