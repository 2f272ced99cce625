import Model
import Platform
import Text

/// All that the command line and `mpd.conf` decide. Every path is absolute.
public struct Configuration: Sendable {
    /// The port that MPD clients try unless they are told another.
    public static let standardPort: UInt16 = 6600

    /// The `mpd.conf` that was read, if any.
    public var file: FilePath?
    public var musicDirectory: FilePath?
    /// The `source` blocks, or the folders of a command line that names several. Their names are unique.
    public var sources: [Source] = []
    public var library: LibrarySettings = LibrarySettings()
    public var playlistDirectory: FilePath = ""
    public var dataDirectory: FilePath = ""
    public var mpdFiles: MPDFiles = MPDFiles()
    /// The MPD beside which this run is a trial. Nil for any other run.
    public var runningMPD: RunningMPD?
    public var endpoints: [Endpoint] = []
    /// The port of each address that names none.
    var port: UInt16 = Configuration.standardPort
    /// Where a desktop's clients look first. The server does without it if it is taken.
    public var sessionSocket: FilePath?
    public var web: WebSettings = WebSettings()
    public var publishesMPRIS: Bool = true
    /// Whom to become once the sockets are bound.
    public var user: Account?
    public var group: Bytes?
    public var pidFile: FilePath?
    /// The `partition` blocks, each with its file and line.
    public var partitions: [(name: Bytes, origin: String)] = []
    /// The HTTP proxy for streams.
    public var streamProxy: Bytes?
    /// The file of the authorities that streams are verified against.
    public var streamCertificates: FilePath?
    /// The name on the local network. Nil when the server is not to be advertised.
    public var zeroconfName: Bytes?
    public var outputs: [OutputSettings] = []
    public var sound: SoundSettings = SoundSettings()
    public var listening: ListeningSettings = ListeningSettings()
    public var access: AccessRules = AccessRules()
    public var limits: Limits = Limits()

    public var searchFolding: Folding = .forgiving
    /// How text is read that is not UTF-8 and declares no encoding.
    public var legacyEncoding: TextEncoding = .windows1252

    public var restoresPaused: Bool = false
    public var savesAbsolutePaths: Bool = false
    public var logFile: FilePath?
    public var logLevel: Log.Level = .info
    /// What the log should say of the settings at the start.
    public var warnings: [String] = []

    /// Whether the server runs without an `mpd.conf`, on named folders or on the default one.
    public var wasStartedOnFolders: Bool { file == nil }
}

/// What the configuration says of the web player.
public struct WebSettings: Sendable {
    /// Nil when the web player is off.
    public var port: UInt16?
    /// Whether a setting names the port. The server does without a port that nobody asked for, if it is taken.
    public var isPortChosen: Bool = false
    /// The names that browsers may call this machine by, besides its own.
    public var hostNames: [Bytes] = []
    /// The PEM files that turn TLS on. There are both or neither.
    public var certificateFile: FilePath?
    public var keyFile: FilePath?
}
