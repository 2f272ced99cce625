import Glibc

extension Account {
    public static func hasGroup(named name: Bytes) -> Bool { name.withCString { getgrnam($0) } != nil }

    /// Opens a file for appending while the process is still root. A new file becomes this account's, so that it can
    /// be opened again later. The account may control the folder, so no link is followed and no old file changes hands.
    public func openAsRoot(_ path: FilePath) throws(SystemError) -> Descriptor {
        let flags = O_WRONLY | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC | O_NOCTTY
        let created = path.withCString { open($0, flags | O_CREAT | O_EXCL, 0o644) }
        guard created < 0 else {
            let file = Descriptor(owning: created)
            try SystemError.check("give \(path) to \(name)") { fchown(file.number, user, group) }
            return file
        }
        guard errno == EEXIST else { throw SystemError(code: errno, action: "open \(path)") }
        return Descriptor(owning: try SystemError.check("open \(path)") { path.withCString { open($0, flags) } })
    }
}

extension Process {
    /// Safe only before any thread has started.
    public static func setEnvironment(_ name: String, to value: Bytes) { _ = value.withCString { setenv(name, $0, 1) } }
}
