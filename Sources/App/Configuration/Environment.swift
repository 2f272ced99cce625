import Platform
import Text

/// What a configuration takes from its surroundings: the home folder, the XDG folders and the host's name.
struct Environment {
    /// Looks up an environment variable.
    var variable: (String) -> Bytes?
    var workingDirectory: FilePath
    var hostName: Bytes
    var systemConfigurationFile: FilePath = "/etc/mpd.conf"

    static var current: Environment {
        Environment(
            variable: Process.environment, workingDirectory: Process.workingDirectory, hostName: Process.hostName)
    }

    /// Where each XDG folder is, below the home folder, if its variable is not set.
    private static let standardFolders: [Bytes: Bytes] = [
        "XDG_CONFIG_HOME": ".config", "XDG_CACHE_HOME": ".cache", "XDG_DATA_HOME": ".local/share",
        "XDG_STATE_HOME": ".local/state", "XDG_MUSIC_DIR": "Music",
    ]

    private static let userFoldersSizeLimit: Int = 1 << 20

    /// The surroundings of the account that the `user` setting names.
    /// As in MPD, `~` is that account's home. The XDG folders of whoever starts the server are not that account's.
    func seen(by account: Account) -> Environment {
        guard account.name != Account.current?.name else { return self }
        var theirs = self
        theirs.variable = { name in
            if name == "HOME" { return account.home.bytes }
            return name.hasPrefix("XDG_") ? nil : variable(name)
        }
        return theirs
    }

    var musicFolder: FilePath? { folder(named: "XDG_MUSIC_DIR") }

    /// The first that exists of the files that MPD looks for. The system's counts only if this user may read it.
    var defaultConfigurationFile: FilePath? {
        let personal: [Bytes] = ["$XDG_CONFIG_HOME/mpd/mpd.conf", "~/.mpdconf", "~/.mpd/mpd.conf"]
        let own = personal.compactMap { try? path($0, from: "/") }.first { Files.kind($0) == .file }
        return own ?? ((try? Files.openRegular(systemConfigurationFile)) == nil ? nil : systemConfigurationFile)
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

    /// Makes a path absolute and tidy.
    /// It keeps symbolic links, except where `..` follows one and so only the file system knows the way.
    static func absolute(_ path: Bytes, from base: FilePath) -> FilePath {
        let whole = path.hasPrefix("/") ? FilePath(path) : base / path
        if whole.bytes.pieces(between: "/").contains(".."), let real = try? Files.realPath(whole) { return real }
        return whole.normalized ?? whole
    }

    /// The folder that a variable such as `HOME` or `XDG_DATA_HOME` stands for, whether or not it is set.
    func folder(named name: Bytes) -> FilePath? {
        if let value = variable(name.text).map(FilePath.init), value.isAbsolute { return value }
        if name == "HOME" { return Account.current?.home }
        if name == "XDG_MUSIC_DIR", let chosen = desktopMusicFolder { return chosen }
        guard let standard = Self.standardFolders[name] else { return nil }
        return folder(named: "HOME").map { $0 / standard }
    }

    /// The music folder that the desktop has chosen in `user-dirs.dirs`. There the home folder itself means none.
    private var desktopMusicFolder: FilePath? {
        guard let home = folder(named: "HOME"), let value = desktopMusicSetting else { return nil }
        let expanded = value.removing(prefix: "$HOME").map { home.bytes + $0 } ?? value
        let music = Self.absolute(expanded, from: home)
        return music == home.normalized ? nil : music
    }

    /// The last value of `XDG_MUSIC_DIR` in `user-dirs.dirs`, without its quotes.
    private var desktopMusicSetting: Bytes? {
        guard let settings = folder(named: "XDG_CONFIG_HOME"),
            let content = try? Files.read(settings / "user-dirs.dirs", limit: Self.userFoldersSizeLimit)
        else { return nil }
        let values = content.textLines.compactMap { $0.trimmed.removing(prefix: "XDG_MUSIC_DIR=") }
        guard let quoted = values.last else { return nil }
        var scanner = LineScanner(quoted)
        return try? scanner.value()
    }
}
