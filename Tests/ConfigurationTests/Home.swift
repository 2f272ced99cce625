import Platform
import Testing

@testable import Configuration

/// A temporary home folder, which is also the working directory.
final class Home {
    let path = FilePath("/tmp/nightjar-configuration-\(UInt64.random(in: 0...(.max)))")
    var variables: [String: Bytes] = [:]

    init() throws {
        try Files.makeFolders(path)
        variables["HOME"] = path.bytes
    }

    deinit { Files.removeTree(path) }

    func write(_ name: Bytes, _ content: Bytes) throws {
        try Files.makeFolders((path / name).parent)
        try Files.replace(path / name, with: content)
    }

    func invoke(_ arguments: [Bytes]) throws -> Invocation {
        let environment = Environment(
            variable: { [variables] in variables[$0] }, workingDirectory: path, hostName: "attic",
            systemConfigurationFile: path / "etc/mpd.conf")
        return try Invocation.parse(arguments, in: environment)
    }

    /// The configuration that the server would run with, given these arguments.
    func start(_ arguments: [Bytes]) throws -> Configuration {
        guard case .serve(let configuration) = try invoke(arguments) else { throw ConfigurationError("does not serve") }
        return configuration
    }

    /// The same, for an `mpd.conf` with this text.
    func read(_ text: Bytes, _ arguments: Bytes...) throws -> Configuration {
        try write("mpd.conf", text)
        return try start(["mpd.conf"] + arguments)
    }

    /// The error's message, with this folder written as `~`.
    func message(_ work: () throws -> Configuration) -> String {
        do {
            _ = try work()
            return "no error"
        } catch {
            let pieces = "\(error)".split(separator: path.description, omittingEmptySubsequences: false)
            return pieces.joined(separator: "~")
        }
    }
}
