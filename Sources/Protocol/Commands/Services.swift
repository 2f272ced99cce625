import Library
import Model
import Platform
import Playback
import Text

/// All that commands work with.
@Loop public final class Services {
    public struct Settings: Sendable {
        public let access: AccessRules
        public let limits: Limits
        let tags: TagSet
        let searchFolding: Folding
        let savesAbsolutePaths: Bool

        public init(access: AccessRules, limits: Limits, tags: TagSet, searchFolding: Folding, savesAbsolutePaths: Bool)
        {
            (self.access, self.limits, self.tags) = (access, limits, tags)
            (self.searchFolding, self.savesAbsolutePaths) = (searchFolding, savesAbsolutePaths)
        }
    }

    public let settings: Settings
    public let events: Events
    public let gate: PasswordGate
    public let reception: Reception
    public let thumbnails: Thumbnails
    let library: Library
    let sources: Sources
    let sourceManager: SourceManager
    let importer: Importer
    let playlists: StoredPlaylists
    let playlistReader: PlaylistReader
    let covers: Covers
    let stickers: Stickers
    let partitions: Partitions
    let shutDown: @Loop () -> Void
    let startTime: Double = Time.monotonic
    var sessions: [ObjectIdentifier: Session] = [:]

    public init(
        settings: Settings, events: Events, library: Library, sources: Sources, sourceManager: SourceManager,
        importer: Importer, playlists: StoredPlaylists, stickers: Stickers, thumbnails: Thumbnails,
        partitions: Partitions, shutDown: @escaping @Loop () -> Void
    ) {
        (self.settings, self.events, self.library, self.sources) = (settings, events, library, sources)
        (self.importer, self.playlists, self.stickers, self.partitions) = (importer, playlists, stickers, partitions)
        covers = Covers(library: library, sources: sources)
        playlistReader = PlaylistReader(library: library, sources: sources, stored: playlists)
        (self.sourceManager, self.shutDown, gate) = (sourceManager, shutDown, PasswordGate(rules: settings.access))
        (self.thumbnails, reception) = (thumbnails, Reception(rules: settings.access))
    }
}
