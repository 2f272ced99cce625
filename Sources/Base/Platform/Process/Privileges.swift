import Glibc

// The ways of giving up root, and what must be done before that.

extension Account {
    /// The mode of a new file that only its owner may write.
    private static let ownFileMode: mode_t = 0o644

    /// Gives up root for this account. Does nothing if the process runs as it already.
    public func become(group groupName: Bytes?) throws(SystemError) {
        var wantedGroup = group
        if let groupName {
            guard let namedGroup = Self.groupID(named: groupName) else {
                throw SystemError(code: ENOENT, action: "find the group \(groupName)")
            }
            wantedGroup = namedGroup
        }
        let changesUser = geteuid() != user
        let changesGroup = groupName != nil && getegid() != wantedGroup
        guard changesUser || changesGroup else { return }
        let action = "become the user \(name)"
        try SystemError.check(action) { setgid(wantedGroup) }
        try SystemError.check(action) { name.withCString { initgroups($0, wantedGroup) } }
        try SystemError.check(action) { setuid(user) }
        Process.setEnvironment("HOME", to: home.bytes)
    }

    /// Opens a file for appending while the process is still root. A new file becomes this account's, so that it can
    /// be opened again later. The account may control the folder, so no link is followed and no old file changes hands.
    public func openAsRoot(_ path: FilePath) throws(SystemError) -> Descriptor {
        let flags = O_WRONLY | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC | O_NOCTTY
        let created = path.withCString { open($0, flags | O_CREAT | O_EXCL, Self.ownFileMode) }
        if created >= 0 {
            let file = Descriptor(owning: created)
            try SystemError.check("give \(path) to \(name)") { fchown(file.number, user, group) }
            return file
        }
        guard errno == EEXIST else { throw SystemError(code: errno, action: "open \(path)") }
        return Descriptor(owning: try SystemError.check("open \(path)") { path.withCString { open($0, flags) } })
    }
}

extension Process {
    /// Gives up root for the owner of `path`, so that files made from here on are that owner's.
    public static func becomeOwner(of path: FilePath) throws(SystemError) {
        var status = stat()
        try SystemError.check("open \(path)") { path.withCString { stat($0, &status) } }
        let belongsToRoot = status.st_uid == 0
        guard isRoot, !belongsToRoot else { return }
        let action = "become the owner of \(path)"
        try SystemError.check(action) { setgid(status.st_gid) }
        if let owner = getpwuid(status.st_uid) {
            try SystemError.check(action) { initgroups(owner.pointee.pw_name, status.st_gid) }
        } else {
            try SystemError.check(action) { setgroups(0, nil) }
        }
        try SystemError.check(action) { setuid(status.st_uid) }
    }
}
