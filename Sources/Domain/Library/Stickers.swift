import Model
import Platform
import Repositories

/// What clients attach stickers to.
public enum StickerDomain: Sendable {
    case song, playlist, filter
    case tag(Tag)

    public static let tags: [Tag] = [
        .artist, .album, .albumArtist, .title, .genre, .composer, .performer, .conductor, .work, .ensemble, .location,
        .label, .artistID, .albumID, .albumArtistID, .releaseTrackID, .workID,
    ]

    public static let all: [StickerDomain] = [.filter, .playlist, .song] + tags.map(StickerDomain.tag)

    public init(named name: Bytes) throws(Failure) {
        guard let domain = Self.all.first(where: { $0.name == Tag(named: name)?.protocolName ?? name }) else {
            throw Failure(.argument, "unknown sticker domain \"\(name)\"")
        }
        self = domain
    }

    /// As it is stored.
    public var name: Bytes {
        switch self {
        case .song: "song"
        case .playlist: "playlist"
        case .filter: "filter"
        case .tag(let tag): tag.protocolName
        }
    }
}

public struct StickerQuery: Sendable {
    public enum Comparison: String, Sendable {
        case equals = "="
        case less = "<"
        case greater = ">"
        case integerEquals = "eq"
        case integerLess = "lt"
        case integerGreater = "gt"
        case contains
        case startsWith = "starts_with"
    }

    public enum SortKey: String, Sendable {
        case uri, value
        case integer = "value_int"
    }

    public let domain: StickerDomain
    /// A folder for songs, and otherwise the start of the name.
    public let base: Bytes
    public let name: Bytes
    public var condition: (comparison: Comparison, operand: Bytes)?
    public var order: (key: SortKey, isDescending: Bool) = (.uri, false)
    public var window: Range<Int> = 0..<Int.max

    public init(domain: StickerDomain, base: Bytes, name: Bytes) {
        (self.domain, self.base, self.name) = (domain, base, name)
    }

    fileprivate func accepts(_ match: StickerMatch) -> Bool {
        if case .song = domain {
            guard base.isEmpty || match.uri.hasPrefix(base + "/") else { return false }
        } else {
            guard match.uri.lowercasedASCII.hasPrefix(base.lowercasedASCII) else { return false }
        }
        guard let (comparison, operand) = condition else { return true }
        let number = operand.number
        switch comparison {
        case .equals: return match.value == operand
        case .less: return match.value < operand
        case .greater: return match.value > operand
        case .integerEquals: return Double(match.integer) == number
        case .integerLess: return Double(match.integer) < number ?? .infinity
        case .integerGreater: return Double(match.integer) > number ?? .infinity
        case .contains: return match.value.lowercasedASCII.includes(operand.lowercasedASCII)
        case .startsWith: return match.value.lowercasedASCII.hasPrefix(operand.lowercasedASCII)
        }
    }

    fileprivate func precedes(_ left: StickerMatch, _ right: StickerMatch) -> Bool {
        let (left, right) = order.isDescending ? (right, left) : (left, right)
        return switch order.key {
        case .uri: left.uri < right.uri
        case .value: left.value < right.value
        case .integer: left.integer < right.integer
        }
    }
}

/// Names and values that clients keep on songs, playlists, tag values and filters.
@Loop public struct Stickers {
    private let userData: UserData
    private let events: Events

    public init(userData: UserData, events: Events) { (self.userData, self.events) = (userData, events) }

    public func all(on target: StickerTarget) async throws -> [(name: Bytes, value: Bytes)] {
        try await userData.read { try StickerRepository($0).stickers(on: target) }
    }

    public func value(of name: Bytes, on target: StickerTarget) async throws -> Bytes {
        guard let value = try await userData.read({ try StickerRepository($0).value(of: name, on: target) }) else {
            throw Failure(.missing, "no such sticker: \"\(name)\"")
        }
        return value
    }

    public func set(_ name: Bytes, to value: Bytes, on target: StickerTarget) async throws {
        try check(name, value)
        try await change { try $0.set(name, to: value, on: target) }
    }

    public func add(_ amount: Bytes, sign: Int, to name: Bytes, on target: StickerTarget) async throws {
        try check(name, amount)
        try await change { try $0.add(amount, sign: sign, to: name, on: target) }
    }

    /// Deletes one sticker, or all.
    public func delete(_ name: Bytes?, on target: StickerTarget) async throws {
        try await change { repository in
            guard try repository.delete(name, on: target) else {
                throw Failure(.missing, name.map { "no such sticker: \"\($0)\"" } ?? "no stickers found")
            }
        }
    }

    /// Keeps a playlist's stickers with it when it is renamed, and drops them when it is deleted.
    public func playlist(_ name: Bytes, became newName: Bytes?) async throws {
        let type = StickerDomain.playlist.name
        let old = StickerTarget.named(type: type, name: name)
        guard try await !all(on: old).isEmpty else { return }
        try await change { repository in
            guard let newName else { return _ = try repository.delete(nil, on: old) }
            try repository.move(from: old, to: .named(type: type, name: newName))
        }
    }

    public func find(_ query: StickerQuery) async throws -> [StickerMatch] {
        try await userData.read { database in
            let matches = try StickerRepository(database).find(query.name, type: query.domain.name).filter(
                query.accepts)
            return Array(matches.sorted(by: query.precedes).within(query.window))
        }
    }

    public func namesAndTypes() async throws -> [(name: Bytes, type: Bytes)] {
        try await userData.read { try StickerRepository($0).namesAndTypes() }
    }

    private func check(_ name: Bytes, _ value: Bytes) throws {
        guard !name.isEmpty else { throw Failure(.argument, "empty sticker name") }
        guard name.count + value.count < Tags.valueLimit else {
            throw Failure(
                .argument, "A sticker's name and value must be shorter than \(Tags.valueLimit) bytes together")
        }
    }

    private func change(_ body: @Sendable (StickerRepository) throws -> Void) async throws {
        try await userData.write { try body(StickerRepository($0)) }
        events.announce(.sticker)
    }
}
