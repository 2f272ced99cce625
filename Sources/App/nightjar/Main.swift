import Configuration
import Model
import Platform
import Text

/// The program's entry: it does what the command line asks for.
@main
enum Main {
    static func main() {
        do {
            switch try Invocation.parse(Process.arguments) {
            case .help(let text): Process.print(text)
            case .version: Process.print("\(Product.name) \(Product.version) (MPD protocol 0.24.0)\n")
            case .check(let configuration):
                try StartupChecks.everything(in: configuration)
                Process.print("\(configuration.file ?? "The configuration") is valid\n")
            case .backUp(let configuration, let file): try BackupCommands.backUp(configuration, to: file)
            case .restore(let configuration, let file): try BackupCommands.restore(configuration, from: file)
            case .kill(let configuration): try KillCommand.stopServer(of: configuration)
            case .serve(let configuration): try serve(configuration)
            }
        } catch {
            fail(error)
        }
    }

    private static func serve(_ configuration: Configuration) throws -> Never {
        let signals = try Signals()
        Process.limitAllocatorArenas()
        Log.setThreshold(configuration.logLevel)
        TextEncoding.legacy = configuration.legacyEncoding
        if configuration.logFile != nil { Log.expectFile() }
        try StartupChecks.partitions(in: configuration)
        let setup = try PrivilegedSetup(configuration)
        Loop.spawn {
            do { try await Application(configuration, setup: setup).run(signals: signals) } catch { fail(error) }
        }
        Loop.run()
    }

    private static func fail(_ error: any Error) -> Never {
        Log.error("\(error)")
        Process.exit(1)
    }
}
