import Model
import Platform

/// Judges passwords, and makes an address that has sent wrong ones wait for each further try.
@Loop public final class Authenticator {
    /// The wrong passwords of one address.
    private struct Record {
        var failures: Int = 0
        var nextTry: Instant = .now
    }

    private static let longestWait: TimeSpan = .seconds(4)
    private static let timeToRemember: TimeSpan = .seconds(600)
    /// How many addresses get a record of their own. The others share one.
    private static let recordLimit: Int = 1024

    /// What stands in for a password where none is configured. It is new at every start.
    public let setupCode: Bytes?

    private let rules: AccessRules
    /// The shared record has the key nil.
    private var records: [IPAddress?: Record] = [:]
    /// The right passwords that browsers have given, by their tickets.
    private var passwordsByTicket: [Bytes: Bytes] = [:]

    init(rules: AccessRules) {
        self.rules = rules
        setupCode = rules.passwords.isEmpty ? Self.randomText(length: 8) : nil
    }

    /// Trades a password for a ticket, good until the server stops. A browser shows it with each request.
    public func ticket(for password: Bytes, from peer: Peer) async throws -> Bytes {
        _ = try await check(password, from: peer, holding: [])
        let ticket = passwordsByTicket.first { $0.value == password }?.key ?? Self.randomText(length: 32)
        passwordsByTicket[ticket] = password
        return ticket
    }

    func permissions(of peer: Peer, ticket: Bytes?) -> Permissions {
        password(for: ticket).flatMap(rules.permissions(forPassword:)) ?? rules.initialPermissions(for: peer)
    }

    func knows(_ ticket: Bytes?) -> Bool { password(for: ticket) != nil }

    /// Returns the permissions that the password grants. The setup code leaves them as they are.
    func check(_ password: Bytes, from peer: Peer, holding current: Permissions) async throws -> Permissions {
        let key = recordKey(of: peer)
        await waitForTurn(of: key)
        if let setupCode, AccessRules.secret(setupCode, equals: password) { return current }
        if let granted = rules.permissions(forPassword: password) { return granted }
        noteFailure(of: key)
        Log.info("A wrong password came from \(peer)")
        throw Failure(.password, "incorrect password")
    }

    private func password(for ticket: Bytes?) -> Bytes? { ticket.flatMap { passwordsByTicket[$0] } }

    private func recordKey(of peer: Peer) -> IPAddress? {
        guard case .network(let address) = peer else { return nil }
        let hasRoom = records[address] != nil || records.count < Self.recordLimit
        return hasRoom ? address : nil
    }

    /// The turn is taken before the wait, so that many connections at once gain nothing.
    private func waitForTurn(of key: IPAddress?) async {
        guard let record = records[key] else { return }
        let turn = max(record.nextTry, .now)
        records[key]?.nextTry = turn + Self.delay(afterFailures: record.failures + 1)
        await Loop.sleep(for: turn - .now)
    }

    private func noteFailure(of key: IPAddress?) {
        var record = records[key] ?? Record()
        record.failures += 1
        record.nextTry = max(record.nextTry, .now + Self.delay(afterFailures: record.failures))
        records[key] = record
        if record.failures == 1 { Loop.after(Self.timeToRemember) { self.records[key] = nil } }
    }

    /// It doubles with each failure.
    private static func delay(afterFailures count: Int) -> TimeSpan {
        min(longestWait, .milliseconds(50 << min(count, 8)))
    }

    /// Without the letters and digits that look alike.
    static func randomText(length: Int) -> Bytes {
        let alphabet: Bytes = "abcdefghjkmnpqrstuvwxyz23456789"
        return Bytes((0..<length).compactMap { _ in alphabet.randomElement() })
    }
}
