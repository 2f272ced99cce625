import Model
import Platform
import Testing

@testable import Configuration

/// How an `mpd.conf` is read, and how its faults are reported.
struct FileTests {
    let home: Home

    init() throws { home = try Home() }

    @Test func readsWhatWindowsEditorsSave() throws {
        let lines: [Bytes] = [
            "\u{FEFF}# comment", "", "\tmusic_directory\t\"/a \\\"b\\\" \\\\ #c\"  # why", "audio_output{ # first",
            "  type \"fifo\"", "  name \"Küche\"", "  path \"~/pipe\"", "  enabled no", "} # end", "db_file \"/v/db\"",
        ]
        let configuration = try home.read(lines.joined(by: "\r\n"))
        #expect(configuration.musicDirectory == "/a \"b\" \\ #c")
        #expect(configuration.dataDirectory == "/v/nightjar" && !configuration.wasStartedOnFolders)
        let output = try #require(configuration.outputs.first)
        #expect(output.type == "fifo" && output.name == "Küche" && output.origin == "\(home.path)/mpd.conf, line 4")
        #expect(output.options == ["path": (home.path / "pipe").bytes, "enabled": "no"])
    }

    @Test(arguments: [
        ("~", ""), ("~/a/", "/a"), ("$HOME/a", "/a"), ("a/./b", "/a/b"), ("$XDG_MUSIC_DIR", "/Music"),
        ("$XDG_CONFIG_HOME/a", "/.config/a"), ("$XDG_CACHE_HOME/a", "/elsewhere/a"),
    ])
    func expandsPaths(written: String, belowHome: String) throws {
        home.variables["XDG_CACHE_HOME"] = (home.path / "elsewhere").bytes
        #expect(try home.read("state_file \"\(written)\"").mpdFiles.state == "\(home.path)\(belowHome)")
    }

    @Test func includesAreRelativeToTheirFileAndTheLastValueWins() throws {
        try home.write("parts/one.conf", "include \"two.conf\"\ninclude_optional \"absent.conf\"")
        try home.write("parts/two.conf", "music_directory \"songs\"")
        let configuration = try home.read("music_directory \"/old\"\ninclude \"parts/one.conf\"")
        #expect(configuration.musicDirectory == home.path / "parts/songs")
        try home.write("parts/two.conf", "\n}")
        #expect(home.message { try home.start(["mpd.conf"]) } == "~/parts/two.conf, line 2: this } closes no block")
    }

    @Test(arguments: [
        (["any"], ["0.0.0.0:7", "[::]:7"]), (["::1", "[::1]:8", "[::1]"], ["[::1]:7", "[::1]:8"]),
        (["127.0.0.1:8", "/run/s", "@mpd"], ["127.0.0.1:8", "/run/s", "@mpd"]), (["any", "", "::1"], ["[::1]:7"]),
        (["127.0.0.1", "0.0.0.0", "::1"], ["0.0.0.0:7", "[::1]:7"]),
    ])
    func listeners(addresses: [String], endpoints: [String]) throws {
        let text = addresses.map { Bytes("bind_to_address \"\($0)\"\n") }.joined(by: "") + "port \"7\""
        #expect(try home.read(text).endpoints.map(\.description) == endpoints)
    }

    @Test func resolvesHostNames() throws {
        #expect(try home.read("bind_to_address \"localhost:9\"").endpoints.map(\.description).contains("127.0.0.1:9"))
    }

    @Test func accessRules() throws {
        let access = try home.read(
            """
            password "a@b@read,add"
            default_permissions ""
            local_permissions "admin"
            host_permissions "192.0.2.0/24 read"
            """
        ).access
        func permissions(_ address: Bytes) throws -> Permissions {
            access.initialPermissions(for: .network(try #require(IPAddress(parsing: address))))
        }
        #expect(access.permissions(forPassword: "a@b") == [.read, .add])
        #expect(access.initialPermissions(for: .unixSocket) == .admin)
        #expect(try permissions("192.0.2.9") == .read)
        #expect(try permissions("192.0.3.9") == [])
    }

    @Test func tagLists() throws {
        func tags(_ list: Bytes) throws -> TagSet { try home.read("metadata_to_use \"\(list)\"").library.tags }
        #expect(try tags("none") == [])
        #expect(try tags("artist, Title") == TagSet(tags: [.artist, .title]))
        #expect(try tags("+comment") == .all)
        #expect(try tags("-genre,mood,+comment") == TagSet.all.subtracting(TagSet(tags: [.genre, .mood])))
    }

    @Test func plainSettings() throws {
        let configuration = try home.read(
            """
            max_playlist_length "5"
            max_connections "6"
            max_command_list_size "7"
            connection_timeout "8"
            max_output_buffer_size "9"
            web_port "0"
            search_style "mpd"
            follow_outside_symlinks "no"
            restore_paused "yes"
            zeroconf_name "%h's music on %h"
            filesystem_charset "UTF-8"
            database {
                path "/v/db"
            }
            """)
        let limits = configuration.limits
        #expect(limits.queueLength == 5 && limits.connections == 6)
        #expect(limits.commandListBytes == 7168 && limits.connectionTimeout == .seconds(8))
        #expect(configuration.searchFolding == .caseless && configuration.restoresPaused)
        #expect(configuration.library.followsInsideSymlinks && !configuration.library.followsOutsideSymlinks)
        #expect(configuration.zeroconfName == "attic's music on attic")
        #expect(configuration.mpdFiles.database == "/v/db" && configuration.warnings.isEmpty)
        #expect(try home.read("zeroconf_enabled \"no\"\nzeroconf_name \"x\"").zeroconfName == nil)
    }

    @Test func settingsWithoutEffectShareOneWarning() throws {
        let configuration = try home.read("decoder {\n}\ndecoder {\n}\ngapless_mp3_playback \"yes\"")
        #expect(configuration.warnings == ["these settings have no effect in Nightjar: decoder, gapless_mp3_playback"])
    }

    @Test(arguments: [
        ("musik_directory \"/\"", "unknown setting \"musik_directory\"; did you mean \"music_directory\"?"),
        ("music_dir \"/\"", "unknown setting \"music_dir\"; did you mean \"music_directory\"?"),
        ("zzz \"/\"", "unknown setting \"zzz\""),
        ("port \"1", "the closing quote is missing"),
        ("port = 1", "write port \"VALUE\", without ="),
        ("db_file “/a”", "put the value between plain double quotes"),
        ("db_file /a b", "unexpected text at the end; write one setting a line, with its value in quotes"),
        ("db_file", "db_file: the path is empty"),
        ("db_file \"$XDG_RUNTIME_DIR/a\"", "db_file: $XDG_RUNTIME_DIR does not name a folder here"),
        ("port {\n}", "port: expected a value, not a block"),
        ("restore_paused \"maybe\"", "restore_paused: \"maybe\" is not one of: yes, no"),
        ("metadata_to_use \"artsit\"", "metadata_to_use: unknown tag \"artsit\"; did you mean \"Artist\"?"),
        ("audio_output {\ntype \"null\"", "audio_output: the block has no closing }"),
        ("audio_output {\ntype \"null\"\n}", "audio_output: the block needs a name, as in name \"Speakers\""),
        ("password \"se@cret\"", "password: expected SECRET@PERMISSIONS, with any of read,add,player,control,admin"),
        ("user \"no-one\"", "user: there is no user \"no-one\""),
        ("group \"no-one\"", "group: there is no group \"no-one\""),
        ("partition {\n}", "partition: the block needs a name, as in name \"kitchen\""),
        ("mixer_type \"soft\"", "mixer_type: \"soft\" is not one of: hardware, software, null, none"),
        (
            "input {\nplugin \"curl\"\nenabled \"no\"\n}",
            "input: Nightjar cannot turn off HTTP streams; remove this block to allow them"
        ),
        ("input {\nplugin \"curl\"\nproxy \"socks5://a\"\n}", "input: Nightjar can use only an http:// proxy"),
        ("bind_to_address \"any:x\"", "bind_to_address: \"any:x\" has no valid port; write HOST:PORT or [IPV6]:PORT"),
        (
            "music_directory \"nfs://a\"",
            "music_directory: nfs:// is not supported; mount the share and name its folder"
        ),
        ("include \"mpd.conf\"", "include: ~/mpd.conf includes itself"),
        ("include \"absent\"", "include: cannot open ~/absent: No such file or directory"),
    ])
    func faultsNameTheirFileAndLine(text: String, message: String) {
        #expect(home.message { try home.read("# first\n\(text)") } == "~/mpd.conf, line 2: \(message)")
    }
}
