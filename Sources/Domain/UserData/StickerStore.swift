import Model
import Platform
import Repositories

/// Names and values that clients keep on songs, playlists, tag values and filters.
public struct StickerStore: Sendable {
    private let userData: UserDataStore

    public init(userData: UserDataStore) { self.userData = userData }

    public func all(on target: StickerTarget) async throws -> [Sticker] {
        try await userData.read { try StickerRepository($0).stickers(on: target) }
    }

    public func value(of name: Bytes, on target: StickerTarget) async throws -> Bytes {
        let value = try await userData.read { try StickerRepository($0).value(of: name, on: target) }
        guard let value else { throw Failure(.missing, "no such sticker: \"\(name)\"") }
        return value
    }

    /// Zero for a sticker that is missing, or is no number.
    public func number(_ name: Bytes, on target: StickerTarget) async throws -> Double {
        try await userData.read { try StickerRepository($0).value(of: name, on: target) }?.number ?? 0
    }

    public func set(_ name: Bytes, to value: Bytes, on target: StickerTarget) async throws {
        try check(name: name, value: value)
        try await change { try $0.set(name, to: value, on: target) }
    }

    /// Adds `amount` times `sign` to a sticker's value.
    public func add(_ amount: Bytes, sign: Int, to name: Bytes, on target: StickerTarget) async throws {
        try check(name: name, value: amount)
        try await change { try $0.add(amount, sign: sign, to: name, on: target) }
    }

    /// Deletes one sticker, or all.
    public func delete(_ name: Bytes?, on target: StickerTarget) async throws {
        try await change { repository in
            let hasDeletedAny = try repository.delete(name, on: target)
            guard hasDeletedAny else {
                throw Failure(.missing, name.map { "no such sticker: \"\($0)\"" } ?? "no stickers found")
            }
        }
    }

    /// Keeps a playlist's stickers with it when it is renamed, and drops them when it is deleted.
    /// Returns whether it had any.
    public func playlist(_ name: Bytes, became newName: Bytes?) async throws -> Bool {
        let type = StickerDomain.playlist.name
        let old = StickerTarget.named(type: type, name: name)
        guard try await !all(on: old).isEmpty else { return false }
        try await change { repository in
            if let newName {
                try repository.move(from: old, to: .named(type: type, name: newName))
            } else {
                _ = try repository.delete(nil, on: old)
            }
        }
        return true
    }

    public func find(_ query: StickerQuery) async throws -> [StickerMatch] {
        try await userData.read { database in
            let stickers = StickerRepository(database)
            let withName =
                try query.folder.map { try stickers.find(query.name, onSongsBelow: $0) }
                ?? stickers.find(query.name, type: query.domain.name)
            return Array(withName.filter(query.accepts).sorted(by: query.precedes).within(query.window))
        }
    }

    public func namesAndTypes() async throws -> [(name: Bytes, type: Bytes)] {
        try await userData.read { try StickerRepository($0).namesAndTypes() }
    }

    /// Refuses a sticker that no reply could carry.
    private func check(name: Bytes, value: Bytes) throws {
        guard !name.isEmpty else { throw Failure(.argument, "empty sticker name") }
        guard name.count + value.count < Tags.valueLimit else {
            throw Failure(
                .argument, "A sticker's name and value must be shorter than \(Tags.valueLimit) bytes together")
        }
    }

    private func change(_ body: @Sendable (StickerRepository) throws -> Void) async throws {
        try await userData.write { try body(StickerRepository($0)) }
    }
}
