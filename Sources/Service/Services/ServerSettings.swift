import Model
import Platform
import Text

/// What the configuration says to the services and the front doors.
public struct ServerSettings: Sendable {
    public let access: AccessRules
    public let limits: Limits
    public let library: LibrarySettings
    public let sound: SoundSettings
    let listening: ListeningSettings
    /// The sources of the configuration. Clients may mount more.
    let sources: [Source]
    let playlistFolder: FilePath
    let savesAbsolutePaths: Bool
    /// Whether an MPD is using the stored playlists, so that only clients may change them.
    let sharesPlaylistsWithMPD: Bool
    /// How `search` compares text.
    public let searchFolding: Folding

    public init(
        access: AccessRules, limits: Limits, library: LibrarySettings, sound: SoundSettings,
        listening: ListeningSettings, sources: [Source],
        playlistFolder: FilePath, savesAbsolutePaths: Bool, searchFolding: Folding, sharesPlaylistsWithMPD: Bool
    ) {
        self.access = access
        self.limits = limits
        self.library = library
        self.sound = sound
        self.listening = listening
        self.sources = sources
        self.playlistFolder = playlistFolder
        self.savesAbsolutePaths = savesAbsolutePaths
        self.searchFolding = searchFolding
        self.sharesPlaylistsWithMPD = sharesPlaylistsWithMPD
    }
}
