import Platform
import Text

/// What a configuration takes from its surroundings: the home folder, the XDG folders and the host's name.
struct Environment {
    var variable: (String) -> Bytes?
    var workingDirectory: FilePath
    var hostName: Bytes
    var systemConfigurationFile: FilePath = "/etc/mpd.conf"

    static var current: Environment {
        Environment(
            variable: Process.environment, workingDirectory: Process.workingDirectory, hostName: Process.hostName)
    }

    private static let standardFolders: [Bytes: Bytes] = [
        "XDG_CONFIG_HOME": ".config", "XDG_CACHE_HOME": ".cache", "XDG_DATA_HOME": ".local/share",
        "XDG_STATE_HOME": ".local/state", "XDG_MUSIC_DIR": "Music",
    ]

    /// As in MPD, `~` is the home of the `user` setting's account. The starter's XDG folders are not that account's.
    func seen(by account: Account) -> Environment {
        guard account.name != Account.current?.name else { return self }
        var theirs = self
        theirs.variable = { $0 == "HOME" ? account.home.bytes : $0.hasPrefix("XDG_") ? nil : variable($0) }
        return theirs
    }

    var musicFolder: FilePath? { folder(named: "XDG_MUSIC_DIR") }

    /// The first that exists of the files that MPD looks for.
    var defaultConfigurationFile: FilePath? {
        let personal: [Bytes] = ["$XDG_CONFIG_HOME/mpd/mpd.conf", "~/.mpdconf", "~/.mpd/mpd.conf"]
        let candidates = personal.compactMap { try? path($0, from: "/") } + [systemConfigurationFile]
        return candidates.first { Files.kind($0) == .file }
    }

    /// Expands a leading `~`, `~user` or `$VARIABLE`, and starts a relative path at `base`.
    func path(_ text: Bytes, from base: FilePath) throws -> FilePath {
        guard !text.isEmpty else { throw ConfigurationError("the path is empty") }
        let (head, tail) = text.cut(at: "/") ?? (text, "")
        let start: FilePath?
        if let user = head.removing(prefix: "~") {
            start = user.isEmpty ? folder(named: "HOME") : Account(named: user)?.home
        } else if let name = head.removing(prefix: "$") {
            start = folder(named: name)
        } else {
            return Self.absolute(text, from: base)
        }
        guard let start else { throw ConfigurationError("\(head) does not name a folder here") }
        return Self.absolute((start / tail).bytes, from: base)
    }

    /// Keeps symbolic links, except where `..` follows one and so only the file system knows the way.
    static func absolute(_ path: Bytes, from base: FilePath) -> FilePath {
        let whole = path.hasPrefix("/") ? FilePath(path) : base / path
        if whole.bytes.pieces(between: "/").contains(".."), let real = try? Files.realPath(whole) { return real }
        return whole.normalized ?? whole
    }

    func folder(named name: Bytes) -> FilePath? {
        if let value = variable(name.text).map(FilePath.init), value.isAbsolute { return value }
        if name == "HOME" { return Account.current?.home }
        if name == "XDG_MUSIC_DIR", let chosen = desktopMusicFolder { return chosen }
        guard let standard = Self.standardFolders[name] else { return nil }
        return folder(named: "HOME").map { $0 / standard }
    }

    /// From `user-dirs.dirs`, where the home folder itself means that there is none.
    private var desktopMusicFolder: FilePath? {
        guard let home = folder(named: "HOME"), let settings = folder(named: "XDG_CONFIG_HOME"),
            let lines = try? Files.read(settings / "user-dirs.dirs", limit: 1 << 20).textLines,
            var line = lines.compactMap({ $0.trimmed.removing(prefix: "XDG_MUSIC_DIR=") }).last.map(LineScanner.init),
            let value = try? line.value()
        else { return nil }
        let music = Self.absolute(value.removing(prefix: "$HOME").map { home.bytes + $0 } ?? value, from: home)
        return music == home.normalized ? nil : music
    }
}
