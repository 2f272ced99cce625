import Platform

/// What one app logs in with.
public struct AppKey: Sendable {
    public let name: Bytes
    public let secret: Bytes
    /// In seconds since 1970.
    public let created: Int

    public init(name: Bytes, secret: Bytes, created: Int) {
        self.name = name
        self.secret = secret
        self.created = created
    }
}
