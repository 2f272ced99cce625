import Platform
import Testing
import Text

@testable import Configuration

/// The table of settings against the manual, and settings that depend on each other.
@Suite struct SettingTests {
    private let home: Home

    init() throws { home = try Home() }

    /// The names in the first column of the manual's tables, by heading. A block's name is followed by `{}`.
    private func documented() throws -> [Bytes: [Bytes]] {
        let page = FilePath(Bytes(#filePath)).parent.parent.parent / "docs/configuration.md"
        var names: [Bytes: [Bytes]] = [:]
        var heading: Bytes = ""
        for line in try Files.read(page, limit: 1 << 20).textLines {
            if line.hasPrefix("## ") { heading = "" }
            if let subheading = line.removing(prefix: "### ") { heading = subheading }
            guard !heading.isEmpty, line.hasPrefix("| `") else { continue }
            let firstCell = line.pieces(between: "|")[1]
            let quoted = firstCell.pieces(between: "`").enumerated().filter { $0.offset % 2 == 1 }
            names[heading, default: []] += quoted.map(\.element)
        }
        return names
    }

    @Test func theManualListsEverySettingOnce() throws {
        func names(_ settings: [Setting]) -> [Bytes] { settings.map { $0.name + ($0.isBlock ? " {}" : "") }.sorted() }
        let tables = try documented()
        #expect(tables.values.joined().sorted() == names(Setting.all))
        #expect(tables["Without effect"]?.sorted() == names(Setting.withoutEffect))
    }

    @Test func theTopLevelMixerIsTheOutputsDefault() throws {
        let outputs: Bytes = """
            audio_output {\ntype "null"\nname "a"\n}
            audio_output {\ntype "null"\nname "b"\nmixer_type "none"\n}
            mixer_type "software"
            """
        #expect(try home.read(outputs).outputs.map { $0.options["mixer_type"] } == ["software", "none"])
        #expect(try home.read("mixer_type \"software\"").warnings.first?.hasSuffix("mixer_type") == true)
    }

    @Test func theSessionSocketIsOnlyADefault() throws {
        home.variables["XDG_RUNTIME_DIR"] = "/run/user/7"
        #expect(try home.read("").sessionSocket == "/run/user/7/mpd/socket")
        #expect(try home.read("bind_to_address \"127.0.0.1\"").sessionSocket == nil)
        #expect(try home.read("user \"daemon\"").sessionSocket == nil)
    }

    @Test func theTildeIsTheConfiguredUsersHome() throws {
        let theirs = try #require(Account(named: "daemon")).home
        #expect(try home.read("db_file \"~/db\"\nuser \"daemon\"").mpdFiles.database == theirs / "db")
    }

    @Test func turningOffWhatIsAbsentNeedsNoWarning() throws {
        let text: Bytes =
            "input {\nplugin \"qobuz\"\nenabled \"no\"\n}\ndecoder {\nplugin \"wildmidi\"\nenabled \"no\"\n}"
        #expect(try home.read(text).warnings.isEmpty)
    }

    @Test func anotherCharsetIsNamed() throws {
        #expect(try home.read("filesystem_charset \"ISO-8859-1\"").warnings.first?.contains("ISO-8859-1") == true)
    }
}
