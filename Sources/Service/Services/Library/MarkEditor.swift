import Catalog
import Model
import Platform
import UserData

/// Starring and rating by ids. Both are stickers, so this takes the permission that those do.
public struct MarkEditor: Service {
    public nonisolated static let permission: Permissions = .admin

    private let backend: Backend

    public init(_ grant: Grant) { backend = grant.caller.backend }

    /// Taking a star away leaves a dislike as it is.
    public func setStarred(_ isStarred: Bool, _ items: [LibraryItem]) async throws {
        try await change(OpinionSticker.like, of: items) { old in
            let wasStarred = old?.number == Double(OpinionSticker.liked)
            guard wasStarred != isStarred else { return old }
            return isStarred ? "\(OpinionSticker.liked)" : nil
        }
    }

    /// No stars take the rating away.
    public func rate(_ item: LibraryItem, stars: Int) async throws {
        guard stars == 0 || OpinionSticker.stars.contains(stars) else {
            throw Failure(.argument, "A rating is from 0 to \(OpinionSticker.stars.upperBound)")
        }
        try await change(OpinionSticker.rating, of: [item]) { _ in
            stars == 0 ? nil : "\(stars * OpinionSticker.ratingPerStar)"
        }
    }

    private func change(_ name: Bytes, of items: [LibraryItem], by edit: @Sendable (Bytes?) -> Bytes?) async throws {
        await backend.willChangeStickers()
        let targets = try await backend.catalog.read { try items.map(Shelves($0).stickerTarget) }
        if try await backend.stickers.change(name, on: targets, by: edit) { backend.events.announce(.stickers) }
    }
}
