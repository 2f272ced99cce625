import Catalog
import Model
import Platform
import Playlists
import Text
import UserData

/// What a caller wants a sticker on.
public enum StickerSubject: Sendable {
    case song(URI)
    case playlist(name: Bytes)
    case tagValue(Tag, Bytes)
    case filter(Filter)
}

/// Reading and writing stickers, among them ratings. As in MPD, reading takes the same permission as writing.
public struct StickerEditor: Service {
    public nonisolated static let permission: Permissions = .admin

    private let backend: Backend

    public init(_ grant: Grant) { backend = grant.caller.backend }

    public func value(of name: Bytes, on subject: StickerSubject) async throws -> Bytes {
        try await backend.stickers.value(of: name, on: target(of: subject))
    }

    public func all(on subject: StickerSubject) async throws -> [Sticker] {
        try await backend.stickers.all(on: target(of: subject))
    }

    public func find(_ query: StickerQuery) async throws -> [StickerMatch] { try await backend.stickers.find(query) }

    /// Each name that is in use, with each domain that it is used in.
    public func namesAndTypes() async throws -> [(name: Bytes, type: Bytes)] {
        try await backend.stickers.namesAndTypes()
    }

    public func set(_ name: Bytes, to value: Bytes, on subject: StickerSubject) async throws {
        try await change(name, on: subject) { try await backend.stickers.set(name, to: value, on: $0) }
    }

    /// `sign` is 1 to add the amount, and -1 to subtract it.
    public func add(_ amount: Bytes, sign: Int, to name: Bytes, on subject: StickerSubject) async throws {
        try await change(name, on: subject) { try await backend.stickers.add(amount, sign: sign, to: name, on: $0) }
    }

    /// Deletes one sticker, or without a name all.
    public func delete(_ name: Bytes?, on subject: StickerSubject) async throws {
        await backend.willChangeStickers()
        try await backend.stickers.delete(name, on: target(of: subject))
        backend.events.announce(.stickers)
    }

    private func change(_ name: Bytes, on subject: StickerSubject, _ write: (StickerTarget) async throws -> Void)
        async throws
    {
        await backend.willChangeStickers()
        let target = try await target(of: subject)
        try await backend.playCounter.allowChange(of: name, on: target) { try await write(target) }
        backend.events.announce(.stickers)
    }

    /// Stickers go only on what exists. A song's go on its identity, so that they follow it when it moves.
    private func target(of subject: StickerSubject) async throws -> StickerTarget {
        switch subject {
        case .song(let uri):
            return .song(try backend.catalog.requireSongID(at: uri))
        case .playlist(let name):
            let isSmart = try await backend.smartPlaylists.playlist(named: name) != nil
            let isStored = try await backend.storedPlaylists.exists(name)
            guard isSmart || isStored else { throw Self.missing(.playlist, name) }
            return .playlist(name)
        case .tagValue(let tag, let value):
            return try await target(.tag(tag), value, ifAnySongMatches: .tag(tag, TextPattern(equalTo: value)))
        case .filter(let filter):
            return try await target(.filter, filter.expression, ifAnySongMatches: filter)
        }
    }

    private func target(_ domain: StickerDomain, _ name: Bytes, ifAnySongMatches filter: Filter) async throws
        -> StickerTarget
    {
        let songs = try await backend.catalog.findIDs(SongQuery(filter: filter, window: 0..<1))
        guard !songs.isEmpty else { throw Self.missing(domain, name) }
        return .named(type: domain.name, name: name)
    }

    private static func missing(_ domain: StickerDomain, _ name: Bytes) -> Failure {
        Failure(.argument, "no such \(domain.name): \"\(name)\"")
    }
}
