import Model
import Platform
import Services

/// Stars and ratings.
enum MarkMethods {
    static let all: [Method] = [
        Method("star", .change) { try await $0.use(MarkEditor.self).setStarred(true, items($0.parameters)) },
        Method("unstar", .change) { try await $0.use(MarkEditor.self).setStarred(false, items($0.parameters)) },
        Method("setRating", .change) { call in
            let parameters = call.parameters
            let stars = try parameters.require(parameters.integer("rating"), "rating")
            try await call.use(MarkEditor.self).rate(parameters.id("id", as: \.item), stars: stars)
        },
    ]

    /// An id tells its own kind, so it may come under any of the three names.
    private static func items(_ parameters: Parameters) throws -> [LibraryItem] {
        let items = try ["id", "albumId", "artistId"].flatMap { try parameters.ids($0, as: \.item) }
        return try parameters.require(items.isEmpty ? nil : items, "id")
    }
}
