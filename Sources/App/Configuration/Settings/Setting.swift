import Model
import Platform
import Text

/// A top-level name of `mpd.conf`, and what it does to the configuration.
struct Setting: Sendable {
    /// Applies one entry. In the tables below, `$0` is the builder and `$1` the entry.
    typealias Effect = @Sendable (inout ConfigBuilder, ConfigEntry) throws -> Void

    let name: Bytes
    let isBlock: Bool
    let apply: Effect

    static let all: [Setting] = folders + network + access + limits + behaviour + sound + listening + withoutEffect

    private static let kibibyte: Int = 1 << 10
    private static let mebibyte: Int = 1 << 20
    private static let highestPort: Int = Int(UInt16.max)

    private static let folders: [Setting] = [
        value("music_directory") { $0.configuration.musicDirectory = try $0.localPath($1) },
        value("playlist_directory") { $0.configuration.playlistDirectory = try $0.path($1) },
        value("data_directory") { $0.configuration.dataDirectory = try $0.path($1) },
        value("db_file") { $0.configuration.mpdFiles.database = try $0.path($1) },
        value("state_file") { $0.configuration.mpdFiles.state = try $0.path($1) },
        value("sticker_file") { $0.configuration.mpdFiles.stickers = try $0.path($1) },
        block("source") { try $0.addSource($1) },
        value("source_roots") { $0.sourceRoots = ($0.sourceRoots ?? []) + (try $0.paths($1)) },
        value("offline_size_limit") { $0.configuration.library.offlineByteLimit = try $1.integer() * mebibyte },
        value("auto_update") { $0.updatesAutomatically = try $1.flag() },
        value("auto_update_depth") { $0.configuration.library.watchedDepth = try $1.integer(in: 0...Int(Int32.max)) },
        block("database") { try $0.useDatabase($1) },
    ]

    private static let network: [Setting] = [
        value("bind_to_address") { $0.addAddress($1) },
        value("port") { $0.configuration.port = UInt16(try $1.integer(in: 1...highestPort)) },
        value("web_port") { $0.webPort = UInt16(try $1.integer(in: 0...highestPort)) },
        value("web_host") { $0.configuration.web.hostNames.append($1.value) },
        value("web_certificate") { $0.configuration.web.certificateFile = try $0.path($1) },
        value("web_key") { $0.configuration.web.keyFile = try $0.path($1) },
        value("mpris_enabled") { $0.configuration.publishesMPRIS = try $1.flag() },
        value("zeroconf_enabled") { $0.isAdvertised = try $1.flag() },
        value("zeroconf_name") { try $0.setServiceName($1.value) },
    ]

    private static let access: [Setting] = [
        value("password") { try $0.configuration.access.addPassword($1.value) },
        value("default_permissions") { builder, entry in
            builder.configuration.access.defaultPermissions = try Permissions(parsing: entry.value)
        },
        value("local_permissions") { $0.configuration.access.localPermissions = try Permissions(parsing: $1.value) },
        value("host_permissions") { try $0.configuration.access.addHost($1.value) },
        value("user") { try $0.setUser($1.value) },
        value("group") { try $0.setGroup($1.value) },
        block("input") { try $0.useInput($1) },
    ]

    private static let limits: [Setting] = [
        value("max_playlist_length") { $0.configuration.limits.queueLength = try $1.integer() },
        value("max_connections") { $0.configuration.limits.connections = try $1.integer() },
        value("max_command_list_size") { $0.configuration.limits.commandListBytes = try $1.integer() * kibibyte },
        value("connection_timeout") { $0.configuration.limits.connectionTimeout = .seconds(try $1.integer()) },
        // Replies are streamed, so none outgrows a buffer.
        value("max_output_buffer_size") { _ = try $1.integer() },
    ]

    private static let behaviour: [Setting] = [
        block("audio_output") { try $0.addOutput($1) },
        value("metadata_to_use") { $0.configuration.library.tags = try TagSet(parsing: $1.value) },
        value("search_style") { builder, entry in
            builder.configuration.searchFolding = try entry.choice(["forgiving": .forgiving, "mpd": .caseless])
        },
        value("follow_inside_symlinks") { $0.configuration.library.followsInsideSymlinks = try $1.flag() },
        value("follow_outside_symlinks") { $0.configuration.library.followsOutsideSymlinks = try $1.flag() },
        value("restore_paused") { $0.configuration.restoresPaused = try $1.flag() },
        value("save_absolute_paths_in_playlists") { $0.configuration.savesAbsolutePaths = try $1.flag() },
        value("filesystem_charset") { $0.useCharset($1.value) },
        value("legacy_encoding") { try $0.setLegacyEncoding($1.value) },
        value("id3v1_encoding") { $0.useID3v1Encoding($1.value) },
        block("partition") { try $0.addPartition($1) },
        value("pid_file") { $0.configuration.pidFile = try $0.path($1) },
        value("log_file") { try $0.setLogFile($1) },
        value("log_level") { $0.configuration.logLevel = try $1.choice(logLevels, advertised: 5) },
    ]

    private static let sound: [Setting] = [
        value("replaygain") { $0.configuration.sound.replayGain = try $1.choice(replayGainModes) },
        value("replaygain_preamp") { $0.configuration.sound.preamp = try $1.decibels() },
        value("replaygain_missing_preamp") { $0.configuration.sound.missingPreamp = try $1.decibels() },
        value("replaygain_limit") { $0.configuration.sound.limitsGain = try $1.flag() },
        value("replaygain_analysis") { $0.configuration.sound.measuresLoudness = try $1.flag() },
        value("volume_normalization") { $0.configuration.sound.normalizesVolume = try $1.flag() },
        value("audio_output_format") { $0.configuration.sound.format = try AudioFormatMask(parsing: $1.value) },
        value("mixer_type") { $0.mixerType = try $1.choice(mixerTypes, advertised: 4) },
        block("decoder") { try $0.useDecoder($1) },
        block("filter") { $0.addFilter($1) },
        block("resampler") { try $0.useResampler($1) },
    ]

    private static let listening: [Setting] = [
        value("play_counts") { $0.configuration.listening.countsPlays = try $1.flag() },
        value("random_mode") {
            $0.configuration.listening.randomMode = try $1.choice(["song": .song, "album": .album])
        },
        value("autoplay") { $0.configuration.listening.autoplay.mode = try $1.choice(autoplayModes, advertised: 4) },
        value("autoplay_filter") { $0.configuration.listening.autoplay.filter = try FilterText(parsing: [$1.value]) },
        value("resume_playback") { $0.configuration.listening.resuming = try $1.choice(resumingModes, advertised: 3) },
        block("scrobbler") { try $0.useScrobbler($1) },
    ]

    /// MPD's other settings, current and obsolete.
    static let withoutEffect: [Setting] =
        ignoredValues.map { value($0, ignore) } + ignoredBlocks.map { block($0, ignore) }

    private static let ignore: Effect = { $0.ignore($1) }

    private static let ignoredValues: [Bytes] = [
        "state_file_interval", "mixramp_analyzer", "audio_buffer_size", "samplerate_converter",
        "buffer_before_play", "gapless_mp3_playback", "http_proxy_host", "http_proxy_port",
        "http_proxy_user", "http_proxy_password", "despotify_user", "despotify_password", "despotify_high_bitrate",
    ]

    private static let ignoredBlocks: [Bytes] = [
        "neighbors", "input_cache", "archive_plugin", "playlist_plugin",
    ]

    private static var replayGainModes: KeyValuePairs<Bytes, ReplayGainMode> {
        ["off": .off, "track": .track, "album": .album, "auto": .auto]
    }

    private static var autoplayModes: KeyValuePairs<Bytes, Autoplay.Mode> {
        ["off": .off, "songs": .songs, "albums": .albums, "similar": .similar, "no": .off]
    }

    private static var resumingModes: KeyValuePairs<Bytes, ListeningSettings.Resuming> {
        ["spoken": .spoken, "all": .all, "off": .none, "no": .none]
    }

    private static var mixerTypes: KeyValuePairs<Bytes, Bytes> {
        ["hardware": "hardware", "software": "software", "null": "null", "none": "none", "disabled": "none"]
    }

    private static var logLevels: KeyValuePairs<Bytes, Log.Level> {
        [
            "error": .error, "warning": .warning, "notice": .info, "info": .info, "verbose": .debug, "default": .info,
            "secure": .info,
        ]
    }

    private static func value(_ name: Bytes, _ effect: @escaping Effect) -> Setting {
        Setting(name: name, isBlock: false, apply: effect)
    }

    private static func block(_ name: Bytes, _ effect: @escaping Effect) -> Setting {
        Setting(name: name, isBlock: true, apply: effect)
    }
}
