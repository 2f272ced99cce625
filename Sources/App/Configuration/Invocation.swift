import Model
import Platform
import Text

/// What the command line asks for.
public enum Invocation: Sendable {
    case help(String)
    case version
    case check(Configuration)
    case serve(Configuration)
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
          --stderr           log to stderr even if log_file is set
          -v, --verbose      log more
          -h, --help         show this text
          -V, --version      show the version

        MPD's --no-daemon and --systemd are accepted; nightjar always stays in the foreground.

        """

    /// `arguments` lacks the program's name.
    public static func parse(_ arguments: [Bytes]) throws -> Invocation { try parse(arguments, in: .current) }

    static func parse(_ arguments: [Bytes], in environment: Environment) throws -> Invocation {
        let request = try Arguments(arguments, workingDirectory: environment.workingDirectory)
        if request.wantsHelp { return .help(usage) }
        if request.wantsVersion { return .version }

        var paths = request.paths.map { Environment.absolute($0, from: environment.workingDirectory) }
        if let action = request.action, paths.isEmpty {
            throw ConfigurationError("\(action) needs a file; to serve a folder of that name, write ./\(action)")
        }
        let task = request.action.map { (action: $0, file: paths.removeFirst()) }
        let file = paths.isEmpty ? environment.defaultConfigurationFile : try configurationFile(among: paths)
        let overridden = Set(request.overrides.map(\.name))
        let written = try file.map { try ConfigurationFile.read($0, in: environment) } ?? []
        let entries = written.filter { !overridden.contains($0.name) } + request.overrides
        let user = entries.last { $0.name == "user" }.flatMap { Account(named: $0.value) }
        var draft = Draft(environment: user.map(environment.seen) ?? environment)
        draft.configuration.file = file
        for entry in entries { try draft.apply(entry) }

        var configuration = try draft.finished()
        if file == nil { configuration.serve(folders: paths, orElse: draft.environment.musicFolder) }
        if request.logsToStandardError { configuration.logFile = nil }
        if request.wantsCheck { return .check(configuration) }
        guard let (action, backup) = task else { return .serve(configuration) }
        return action == .backup ? .backUp(configuration, to: backup) : .restore(configuration, from: backup)
    }

    /// A missing path counts as a folder, since it may be a disk that is not mounted yet.
    private static func configurationFile(among paths: [FilePath]) throws -> FilePath? {
        let file = paths.first { path in
            Files.kind(path).map { $0 != .folder } ?? (path.fileSuffix == "conf" || path.fileSuffix == "mpdconf")
        }
        if let file, paths.count > 1 {
            throw ConfigurationError("\(file) is not a folder; name either music folders or one configuration file")
        }
        return file
    }
}

extension Configuration {
    fileprivate mutating func serve(folders: [FilePath], orElse fallback: FilePath?) {
        guard Set(folders).count > 1 else {
            musicDirectory =
                folders.first ?? musicDirectory
                ?? fallback.flatMap { sources.isEmpty && Files.kind($0) == .folder ? $0 : nil }
            return
        }
        musicDirectory = nil
        for folder in folders where !sources.contains(where: { $0.path == folder }) {
            let base = folder.fileName.isEmpty ? "root" : folder.fileName.printable(limit: 255)
            var (name, number) = (base, 1)
            while sources.contains(where: { $0.name.bytes == name }) {
                number += 1
                name = "\(base) \(number)"
            }
            sources.append(Source(name: URI(name), path: folder))
        }
    }
}
