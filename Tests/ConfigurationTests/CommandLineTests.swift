import Platform
import Testing

@testable import Configuration

/// What folders and options on the command line lead to.
struct CommandLineTests {
    let home: Home

    init() throws { home = try Home() }

    @Test func oneFolderNeedsNoConfiguration() throws {
        try home.write(".mpdconf", "port \"1\"")
        let configuration = try home.start(["./songs/"])
        #expect(configuration.musicDirectory == home.path / "songs")
        #expect(configuration.sources.isEmpty && configuration.wasStartedOnFolders)
        #expect(configuration.endpoints.map(\.description) == ["0.0.0.0:6600", "[::]:6600"])
        #expect(configuration.dataDirectory == home.path / ".local/share/nightjar")
        #expect(configuration.playlistDirectory == configuration.dataDirectory / "playlists")
        #expect(configuration.zeroconfName == "Nightjar @ attic")
    }

    @Test func severalFoldersGetUniqueNames() throws {
        let configuration = try home.start(["a/Music", "b/Music", "a/Music/", "/", "--", "-odd"])
        #expect(configuration.musicDirectory == nil)
        #expect(configuration.sources.map(\.name) == ["Music", "Music 2", "root", "-odd"])
        #expect(configuration.sources[1].path == home.path / "b/Music")
    }

    @Test func withoutArgumentsItLooksWhereMPDLooksAndThenForMusic() throws {
        #expect(try home.start([]).musicDirectory == nil)
        try home.write("Music/song", "")
        #expect(try home.start([]).musicDirectory == home.path / "Music")
        try home.write(".config/user-dirs.dirs", "XDG_MUSIC_DIR=\"$HOME/\"\n")
        #expect(try home.start([]).musicDirectory == home.path / "Music")
        try home.write("Meine Musik/song", "")
        try home.write(".config/user-dirs.dirs", "# made by xdg\nXDG_MUSIC_DIR=\"$HOME/Meine Musik\"\n")
        #expect(try home.start([]).musicDirectory == home.path / "Meine Musik")
        for file in ["etc/mpd.conf", ".mpd/mpd.conf", ".mpdconf", ".config/mpd/mpd.conf"] as [Bytes] {
            try home.write(file, "")
            #expect(try home.start([]).file == home.path / file)
        }
        #expect(try home.start([]).musicDirectory == nil)
    }

    @Test func optionsOverrideTheFile() throws {
        let file: Bytes = "bind_to_address \"any\"\nport \"1\"\nlog_file \"/log\"\nuser \"no-one\""
        let configuration = try home.read(
            file, "--bind", "127.0.0.1", "--bind=./socket", "--port=7000", "--set", "data_directory=a=b", "--stderr",
            "--verbose", "--no-daemon", "--systemd", "--set", "user=\(try #require(Account.current).name)")
        #expect(configuration.endpoints.map(\.description) == ["127.0.0.1:7000", "\(home.path)/socket"])
        #expect(configuration.dataDirectory == home.path / "a=b")
        #expect(configuration.logFile == nil && configuration.logLevel == .debug)
    }

    @Test func helpAndVersionReadNoFile() throws {
        guard case .help(let text) = try home.invoke(["missing.conf", "--help"]),
            case .version = try home.invoke(["missing.conf", "--version"])
        else { throw ConfigurationError("not recognised") }
        #expect(text.hasPrefix("Usage: nightjar"))
    }

    @Test(arguments: [
        (["--prot", "1"], "unknown option --prot; did you mean \"--port\"?"),
        (["--port"], "--port needs a value; see nightjar --help"),
        (["--port", "65536"], "--port: port: \"65536\" is not a number from 1 to 65535"),
        (["--stderr=no"], "--stderr takes no value"),
        (["--set", "port"], "--set needs NAME=VALUE, as in --set zeroconf_enabled=no"),
        (["--set", "prot=1"], "--set: unknown setting \"prot\"; did you mean \"port\"?"),
        ([""], "an argument is empty; see nightjar --help"),
        (["missing.conf"], "cannot open ~/missing.conf: No such file or directory"),
        (["song.mp3"], "~/song.mp3 is neither a folder nor a configuration file"),
        ([".", "song.mp3"], "~/song.mp3 is not a folder; name either music folders or one configuration file"),
    ])
    func badArgumentsAreExplained(arguments: [String], message: String) throws {
        try home.write("song.mp3", "ID3\u{4}\0\0\0")
        #expect(home.message { try home.start(arguments.map { Bytes($0) }) } == message)
    }
}
