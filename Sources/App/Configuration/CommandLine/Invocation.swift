import Model
import Platform
import Text

/// What the command line asks for.
public enum Invocation: Sendable {
    case help(String)
    case version
    case check(Configuration)
    case serve(Configuration)
    case kill(Configuration)
    case backUp(Configuration, to: FilePath)
    case restore(Configuration, from: FilePath)

    private static let usage: String = """
        Usage: nightjar [OPTION...] FOLDER...   serve these music folders
               nightjar [OPTION...] FILE        serve as this mpd.conf says
               nightjar [OPTION...]             use your mpd.conf, or else your music folder
               nightjar backup FILE [...]       copy queues, stickers, sources and playlists into FILE
               nightjar restore FILE [...]      bring them back, while no server runs

        After backup or restore FILE, give the arguments that the server runs with.

        Options:
          --bind ADDRESS     listen here only: a host, HOST:PORT or a socket path (repeatable)
          --port PORT        listen on this port (default 6600)
          --set NAME=VALUE   override a setting of mpd.conf (repeatable)
          --check            report faults in the configuration, and do not start
          --kill             stop the server that runs with these arguments
          --stderr           log to stderr even if log_file is set
          -v, --verbose      log more
          -h, --help         show this text
          -V, --version      show the version

        MPD's --no-daemon and --systemd are accepted; nightjar always stays in the foreground.

        """

    /// Reads the command line, without the program's name, and the configuration that it leads to.
    public static func parse(_ arguments: [Bytes]) throws -> Invocation { try parse(arguments, in: .current) }

    static func parse(_ arguments: [Bytes], in environment: Environment) throws -> Invocation {
        let request = try Arguments(arguments, workingDirectory: environment.workingDirectory)
        if request.wantsHelp { return .help(usage) }
        if request.wantsVersion { return .version }

        let paths = request.paths.map { Environment.absolute($0, from: environment.workingDirectory) }
        guard let action = request.action else {
            var configuration = try configuration(for: request, paths: paths, in: environment)
            if request.wantsCheck { return .check(configuration) }
            if request.wantsKill { return .kill(configuration) }
            if let mpd = Trial.otherServer(beside: configuration, in: environment) {
                configuration.becomeTrial(beside: mpd)
            }
            return .serve(configuration)
        }
        guard let backup = paths.first else {
            throw ConfigurationError("\(action) needs a file; to serve a folder of that name, write ./\(action)")
        }
        let configuration = try configuration(for: request, paths: Array(paths.dropFirst()), in: environment)
        if request.wantsCheck { return .check(configuration) }
        return action == .backup ? .backUp(configuration, to: backup) : .restore(configuration, from: backup)
    }

    /// The configuration that the options and `paths` ask for. The paths are music folders, or one `mpd.conf`.
    private static func configuration(
        for request: Arguments, paths: [FilePath], in environment: Environment
    ) throws -> Configuration {
        let file = paths.isEmpty ? environment.defaultConfigurationFile : try configurationFile(among: paths)
        var configuration = try Configuration(file: file, overrides: request.overrides, folders: paths, in: environment)
        if request.logsToStandardError { configuration.logFile = nil }
        return configuration
    }

    /// The configuration file that the paths name. Nil if all are folders.
    private static func configurationFile(among paths: [FilePath]) throws -> FilePath? {
        let file = paths.first(where: isMeantAsFile)
        if let file, paths.count > 1 {
            throw ConfigurationError("\(file) is not a folder; name either music folders or one configuration file")
        }
        return file
    }

    /// Whether a path is meant as a configuration file.
    /// A missing one counts as a folder unless its suffix says otherwise: it may be a disk that is not mounted yet.
    private static func isMeantAsFile(_ path: FilePath) -> Bool {
        if let kind = Files.kind(path) { return kind != .folder }
        return path.fileSuffix == "conf" || path.fileSuffix == "mpdconf"
    }
}

extension Configuration {
    /// What a file says, with the overrides in place of its settings. Without a file, the folders are served.
    init(file: FilePath?, overrides: [ConfigEntry] = [], folders: [FilePath] = [], in environment: Environment) throws {
        let written = try file.map { try ConfigurationFile.read($0, in: environment) } ?? []
        let overridden = Set(overrides.map(\.name))
        let entries = written.filter { !overridden.contains($0.name) } + overrides

        // The user decides what `~` means in every setting, wherever in the file it is named.
        let user = entries.last { $0.name == "user" }.flatMap { Account(named: $0.value) }
        var builder = ConfigBuilder(environment: user.map(environment.seen) ?? environment)
        builder.configuration.file = file
        for entry in entries { try builder.apply(entry) }

        self = try builder.finished()
        if file == nil { serve(folders: folders, orElse: builder.environment.musicFolder) }
    }

    /// Takes the command line's folders: one is the music directory, and several become sources.
    /// `fallback` is served if it exists and nothing else names any music.
    private mutating func serve(folders: [FilePath], orElse fallback: FilePath?) {
        let namesNoMusic = musicDirectory == nil && sources.isEmpty
        if Set(folders).count > 1 {
            musicDirectory = nil
            for folder in folders where !sources.contains(where: { $0.path == folder }) {
                sources.append(Source(name: freeSourceName(for: folder), path: folder))
            }
        } else if let folder = folders.first {
            musicDirectory = folder
        } else if namesNoMusic, let fallback, Files.kind(fallback) == .folder {
            musicDirectory = fallback
        }
    }

    /// The folder's own name, with a number after it if a source has that name already.
    private func freeSourceName(for folder: FilePath) -> URI {
        let base = folder.fileName.isEmpty ? "root" : folder.fileName.printable(limit: Source.nameLimit)
        var name = base
        var number = 1
        while sources.contains(where: { $0.name.bytes == name }) {
            number += 1
            name = "\(base) \(number)"
        }
        return URI(name)
    }
}
