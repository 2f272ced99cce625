import Model

/// Folders whose new and changed songs have been given their identities.
struct IdentifiedBatch: Sendable {
    var contents: [FolderContent] = []
    /// One for each of the contents' `freshFiles`, in their order.
    var identities: [AssignedIdentity] = []
}

/// What the index keeps of a song's identity.
struct AssignedIdentity: Sendable {
    let id: SongID
    /// When the song first came into the library, in seconds since 1970.
    let added: Int
}
