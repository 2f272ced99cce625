import Model
import Platform

/// Judges passwords, and makes an address that has sent wrong ones wait for each further try.
@Loop public final class PasswordGate {
    private struct Record {
        var failures: Int = 0
        var nextTry: Double = 0
    }

    private static let longestWaitSeconds: Double = 4
    /// Past this many addresses, the others share one record.
    private static let recordLimit: Int = 1024

    /// Stands in for a password where none is configured. It is new at every start.
    public let setupCode: Bytes?
    private let rules: AccessRules
    private var records: [IPAddress?: Record] = [:]
    /// The right passwords that browsers have given, by their tickets.
    private var tickets: [Bytes?: Bytes] = [:]

    init(rules: AccessRules) {
        self.rules = rules
        setupCode = rules.passwords.isEmpty ? Self.randomText(length: 8) : nil
    }

    /// A browser makes a session for each request, so it trades its password for a ticket, good until the server stops.
    public func ticket(for password: Bytes, from peer: Peer) async throws -> Bytes {
        _ = try await check(password, from: peer, holding: [])
        let ticket = tickets.first { $0.value == password }?.key ?? Self.randomText(length: 32)
        tickets[ticket] = password
        return ticket
    }

    public func permissions(of peer: Peer, ticket: Bytes?) -> Permissions {
        tickets[ticket].flatMap(rules.permissions(forPassword:)) ?? rules.initialPermissions(for: peer)
    }

    func knows(_ ticket: Bytes?) -> Bool { tickets[ticket] != nil }

    /// The permissions that the password grants; the setup code leaves them as they are.
    func check(_ password: Bytes, from peer: Peer, holding current: Permissions) async throws -> Permissions {
        var key: IPAddress?
        if case .network(let address) = peer, records[address] != nil || records.count < Self.recordLimit {
            key = address
        }
        // The turn is taken before the wait, so that many connections at once gain nothing.
        if var record = records[key] {
            let wait = max(0, record.nextTry - Time.monotonic)
            record.nextTry = Time.monotonic + wait + Self.delay(after: record.failures + 1)
            records[key] = record
            await Loop.sleep(wait)
        }
        let isCode = setupCode.map { AccessRules.secret($0, equals: password) } ?? false
        if let granted = isCode ? current : rules.permissions(forPassword: password) { return granted }
        var record = records[key] ?? Record()
        record.failures += 1
        record.nextTry = max(record.nextTry, Time.monotonic + Self.delay(after: record.failures))
        records[key] = record
        if record.failures == 1 { Loop.after(600) { self.records[key] = nil } }
        Log.info("A wrong password came from \(peer)")
        throw Failure(.password, "incorrect password")
    }

    func refusal(of command: Bytes) -> Failure {
        Failure(
            .permission,
            "\"\(command)\" from another machine needs \(setupCode == nil ? "a password" : "the setup code in the server's log as the password")"
        )
    }

    private static func randomText(length: Int) -> Bytes {
        let letters: Bytes = "abcdefghjkmnpqrstuvwxyz23456789"
        return Bytes((0..<length).compactMap { _ in letters.randomElement() })
    }

    private static func delay(after failures: Int) -> Double {
        min(longestWaitSeconds, 0.05 * Double(1 << min(failures, 8)))
    }
}
