import Model
import Platform
import Text

/// All that the command line and `mpd.conf` decide. Every path is absolute.
public struct Configuration: Sendable {
    /// The `mpd.conf` that was read, if any.
    public var file: FilePath?
    public var musicDirectory: FilePath?
    /// The `source` blocks, or the folders of a command line that names several. Their names are unique.
    public var sources: [Source] = []
    public var library: LibrarySettings = LibrarySettings()
    public var playlistDirectory: FilePath = ""
    public var dataDirectory: FilePath = ""
    /// MPD's own files, which are never written.
    public var mpdFiles: (database: FilePath?, state: FilePath?, stickers: FilePath?) = (nil, nil, nil)
    public var endpoints: [Endpoint] = []
    /// Where a desktop's clients look first. The server does without it if it is taken.
    public var sessionSocket: FilePath?
    public var web: WebSettings = WebSettings()
    public var publishesMPRIS: Bool = true
    /// Whom to become once the sockets are bound.
    public var user: Account?
    public var group: Bytes?
    public var pidFile: FilePath?
    public var partitions: [(name: Bytes, origin: String)] = []
    /// The HTTP proxy for streams, and the file of the authorities that they are verified against.
    public var streamProxy: Bytes?
    public var streamCertificates: FilePath?
    /// Nil when the server is not to be advertised.
    public var zeroconfName: Bytes?
    public var outputs: [OutputSettings] = []
    public var sound: SoundSettings = SoundSettings()
    public var access: AccessRules = AccessRules()
    public var limits: Limits = Limits()

    public var searchFolding: Folding = .forgiving

    public var restoresPaused: Bool = false
    public var savesAbsolutePaths: Bool = false
    public var logFile: FilePath?
    public var logLevel: Log.Level = .info
    public var warnings: [String] = []

    /// Whether the server runs without an `mpd.conf`, on named folders or on the default one.
    public var wasStartedOnFolders: Bool { file == nil }
}

public struct WebSettings: Sendable {
    /// Nil when the web player is off.
    public var port: UInt16?
    /// The server does without a port that nobody asked for, if it is taken.
    public var isPortChosen: Bool = false
    /// The names that browsers may call this machine by, besides its own.
    public var hostNames: [Bytes] = []
}

/// A fault in the command line or in a configuration file.
public struct ConfigurationError: Error, CustomStringConvertible {
    public let description: String

    init(_ description: String) { self.description = description }
}
