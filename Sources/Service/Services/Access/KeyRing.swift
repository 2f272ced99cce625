import Model
import Platform
import Text
import UserData

/// How an app shows that it has a key.
public enum AppLogin: Sendable {
    case password(name: Bytes, secret: Bytes)
    /// The token is the MD5 hash of the secret followed by the salt.
    case token(name: Bytes, token: Bytes, salt: Bytes)
    case secret(Bytes)
}

/// The keys of apps. Phones capitalise what is typed, so a name is the same in any letter case.
@Loop public final class KeyRing {
    /// With 31 characters to choose from, this is 128 bits.
    private static let secretLength: Int = 26
    private static let nameLimit: Int = 64
    private static let countLimit: Int = 256

    /// By name.
    private(set) var keys: [AppKey]
    private let store: AppKeyStore
    /// Lines up the changes.
    private let turns: Gate = Gate(limits: [1])

    init(store: AppKeyStore) async throws {
        self.store = store
        keys = try await store.all()
    }

    public var isEmpty: Bool { keys.isEmpty }

    /// Every secret is compared in full, so the time tells nothing of any of them.
    func key(for login: AppLogin) -> AppKey? {
        keys.filter { key in
            switch login {
            case .secret(let secret):
                AccessRules.secret(key.secret, equals: secret)
            case .password(let name, let secret):
                AccessRules.secret(key.secret, equals: secret) && Self.key(key, isNamed: name)
            case .token(let name, let token, let salt):
                AccessRules.secret((key.secret + salt).md5Digits, equals: token.lowercasedASCII)
                    && Self.key(key, isNamed: name)
            }
        }.first
    }

    func add(named name: Bytes) async throws -> AppKey {
        // Some apps put the name into addresses as it is.
        let punctuation: Bytes = "-_."
        let isPlain = name.allSatisfy { $0.isLetter || $0.isDigit || punctuation.contains($0) }
        guard isPlain, (1...Self.nameLimit).contains(name.count) else {
            throw Failure(.argument, "A key's name has up to \(Self.nameLimit) of the characters a-z A-Z 0-9 - _ .")
        }
        let key = AppKey(name: name, secret: Authenticator.randomText(length: Self.secretLength), created: Time.now)
        try await change {
            guard !keys.contains(where: { Self.key($0, isNamed: name) }) else {
                throw Failure(.exists, "A key has that name; keydelete removes it")
            }
            guard keys.count < Self.countLimit else {
                throw Failure(.queueFull, "There can be at most \(Self.countLimit) keys")
            }
            try await store.add(key)
        }
        return key
    }

    func delete(named name: Bytes) async throws {
        try await change {
            guard let key = keys.first(where: { Self.key($0, isNamed: name) }) else {
                throw Failure(.missing, "No such key")
            }
            try await store.delete(key.name)
        }
    }

    /// A change that fails to reach the disk may have been made all the same.
    private func change(_ write: () async throws -> Void) async throws {
        try await turns.pass {
            do { try await write() } catch {
                keys = try await store.all()
                throw error
            }
            keys = try await store.all()
        }
    }

    private static func key(_ key: AppKey, isNamed name: Bytes) -> Bool {
        key.name.lowercasedASCII == name.lowercasedASCII
    }
}
