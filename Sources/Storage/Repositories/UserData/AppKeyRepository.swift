import Model
import Platform
import SQLite

/// The table `app_keys`.
public struct AppKeyRepository {
    private let database: Database

    public init(_ database: Database) { self.database = database }

    /// By name.
    public func all() throws -> [AppKey] {
        try database.rows("SELECT name, secret, created FROM app_keys ORDER BY name") {
            AppKey(name: $0.bytes(0), secret: $0.bytes(1), created: $0.integer(2))
        }
    }

    public func add(_ key: AppKey) throws {
        try database.run("INSERT INTO app_keys VALUES (?, ?, ?)", key.name, key.secret, key.created)
    }

    public func delete(_ name: Bytes) throws { try database.run("DELETE FROM app_keys WHERE name = ?", name) }
}
