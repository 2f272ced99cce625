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

    /// Gives each target's sticker the value that `edit` makes of its own, all in one step. Nil stands for no sticker.
    /// Returns whether any has changed.
    public func change(_ name: Bytes, on targets: [StickerTarget], by edit: @Sendable (Bytes?) -> Bytes?) async throws
        -> Bool
    {
        try await userData.write { database in
            let stickers = StickerRepository(database)
            var hasChanged = false
            for target in targets {
                let old = try stickers.value(of: name, on: target)
                let new = edit(old)
                guard new != old else { continue }
                hasChanged = true
                if let new {
                    try check(name: name, value: new)
                    try stickers.set(name, to: new, on: target)
                } else {
                    _ = try stickers.delete(name, on: target)
                }
            }
            return hasChanged
        }
    }

    /// Sets several stickers of one target in one step.
    public func set(_ stickers: [Sticker], on target: StickerTarget) async throws {
        for sticker in stickers { try check(name: sticker.name, value: sticker.value) }
        try await change { for sticker in stickers { try $0.set(sticker.name, to: sticker.value, on: target) } }
    }

    /// When a sticker was last set, in seconds since 1970.
    public func timeOfChange(of name: Bytes, on target: StickerTarget) async throws -> Int? {
        try await userData.read { try StickerRepository($0).timeOfChange(of: name, on: target) }
    }

    /// Keeps a playlist's stickers with it when it is renamed, and drops them when it is deleted.
    /// Returns whether it had any.
    public func playlist(_ name: Bytes, became newName: Bytes?) async throws -> Bool {
        let old = StickerTarget.playlist(name)
        guard try await !all(on: old).isEmpty else { return false }
        try await change { repository in
            if let newName {
                try repository.move(from: old, to: .playlist(newName))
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
