import Configuration
import HTTP
import Platform
import Systemd

/// What may need root: the sockets, the web port's key, the log and the pid file. Making it gives root up, before any thread exists.
struct PrivilegedSetup: Sendable {
    private static let pemSizeLimit: Int = 1 << 20

    let listeners: [Listener]
    let webListeners: [Listener]
    /// Nil unless the web port speaks TLS.
    let webIdentity: TLSIdentity?
    /// Whether the listeners are those of a systemd socket unit.
    let hasInheritedListeners: Bool

    private let logPath: FilePath?
    /// The log, in case the account may not open it itself.
    private let logOpenedAsRoot: Descriptor?
    private let pidFile: (path: FilePath, file: Descriptor)?

    init(_ configuration: Configuration) throws {
        let inherited = try Systemd.takeListeners()
        hasInheritedListeners = !inherited.isEmpty
        if hasInheritedListeners {
            listeners = inherited
        } else {
            listeners = try Listeners.bind(configuration.endpoints) + Listeners.bindIfFree(configuration.sessionSocket)
        }
        webListeners = try Listeners.bind(configuration.web, beside: listeners)
        webIdentity = webListeners.isEmpty ? nil : try Self.readIdentity(configuration.web)

        let account = configuration.user ?? (configuration.group == nil ? nil : Account.current)
        // Root opens files on behalf of the account that it is about to become.
        let futureOwner = Process.isRoot ? account : nil
        logPath = configuration.logFile
        logOpenedAsRoot = logPath.flatMap { try? futureOwner?.openAsRoot($0) }
        pidFile = try configuration.pidFile.map { path in
            (path, try futureOwner?.openAsRoot(path) ?? Descriptor(path: path, mode: .append))
        }
        do { try account?.become(group: configuration.group) } catch {
            throw SystemError(code: error.code, action: error.action + " (start as root, or remove user and group)")
        }

        // FFmpeg, which fetches all streams, takes both from here.
        if let proxy = configuration.streamProxy { Process.setEnvironment("http_proxy", to: proxy) }
        if let file = configuration.streamCertificates { Process.setEnvironment("SSL_CERT_FILE", to: file.bytes) }
    }

    private static func readIdentity(_ web: WebSettings) throws -> TLSIdentity? {
        guard let certificateFile = web.certificateFile, let keyFile = web.keyFile else { return nil }
        return TLSIdentity(
            certificates: try Files.read(certificateFile, limit: pemSizeLimit),
            key: try Files.read(keyFile, limit: pemSizeLimit))
    }

    var webScheme: String { webIdentity == nil ? "http" : "https" }
    var hasLogFile: Bool { logPath != nil }

    /// Writes the pid file and turns to the log file.
    /// It comes after all that can refuse a start, whose reasons belong on the terminal.
    func begin() throws {
        if let file = pidFile?.file {
            file.truncate(to: 0)
            try file.writeAll("\(Process.id)\n")
        }
        guard let logPath else { return }
        do { try Log.redirect(to: logPath) } catch {
            guard let logOpenedAsRoot else { throw error }
            Log.redirect(to: logOpenedAsRoot)
        }
    }

    /// If the log file cannot be opened, the old one stays in use.
    func reopenLog() {
        guard let logPath else { return }
        do { try Log.redirect(to: logPath) } catch { Log.error("\(error); the log goes on here") }
    }

    @Sendable func end() {
        if !hasInheritedListeners { Listeners.removeSocketFiles(of: listeners) }
        guard let pidFile else { return }
        // An MPD that has started since may have written its own id there.
        if let owner = OtherProcess(pidFile: pidFile.path), owner.id != Process.id { return }
        // In a folder that only root may change, it can at least name no process.
        do { try Files.remove(pidFile.path) } catch { pidFile.file.truncate(to: 0) }
    }
}
