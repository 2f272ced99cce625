import Configuration
import Platform

/// What may need root: the sockets, the log and the pid file. Making it gives root up, before any thread exists.
struct Launch: Sendable {
    let listeners: [Listener]
    let webListeners: [Listener]
    let serviceManager: ServiceManager
    private let logPath: Bytes?
    /// For a log that the account may not open itself.
    private let logOpenedAsRoot: Descriptor?
    private let pidFile: (path: Bytes, file: Descriptor)?

    init(_ configuration: Configuration) throws {
        serviceManager = try ServiceManager()
        listeners =
            serviceManager.listeners.isEmpty
            ? try Listeners.bind(configuration.endpoints) + Listeners.bindIfFree(configuration.sessionSocket)
            : serviceManager.listeners
        webListeners = try Listeners.bind(configuration.web, beside: listeners)

        let account = configuration.user ?? (configuration.group == nil ? nil : Account.current)
        let heir = Process.isRoot ? account : nil
        logPath = configuration.logFile
        logOpenedAsRoot = logPath.flatMap { try? heir?.openAsRoot($0) }
        pidFile = try configuration.pidFile.map {
            ($0, try heir?.openAsRoot($0) ?? Descriptor(path: $0, mode: .append))
        }
        do { try account?.become(group: configuration.group) } catch {
            throw SystemError(code: error.code, action: error.action + " (start as root, or remove user and group)")
        }

        // FFmpeg, which fetches all streams, takes both from here.
        if let proxy = configuration.streamProxy { Process.setEnvironment("http_proxy", to: proxy) }
        if let file = configuration.streamCertificates { Process.setEnvironment("SSL_CERT_FILE", to: file) }
    }

    /// Comes after all that can refuse a start, whose reasons belong on the terminal.
    func begin() throws {
        if let (_, file) = pidFile {
            file.truncate(to: 0)
            try file.writeAll("\(Process.id)\n")
        }
        guard let logPath else { return }
        do { try Log.redirect(to: logPath) } catch {
            guard let logOpenedAsRoot else { throw error }
            Log.redirect(to: logOpenedAsRoot)
        }
    }

    /// Returns whether there is a log file. If it cannot be opened, the old one stays in use.
    func reopenLog() -> Bool {
        guard let logPath else { return false }
        do { try Log.redirect(to: logPath) } catch { Log.error("\(error); the log goes on here") }
        return true
    }

    func end() {
        if serviceManager.listeners.isEmpty { Listeners.removeSocketFiles(of: listeners) }
        guard let (path, file) = pidFile else { return }
        // In a folder that only root may change, it can at least name no process.
        do { try Files.remove(path) } catch { file.truncate(to: 0) }
    }
}
