import Glibc

extension Files {
    /// Removes what a crash in the middle of `replace` has left in this folder.
    public static func removeDrafts(in folder: FilePath) {
        for entry in (try? list(folder)) ?? [] where name(entry.name, matches: ".nightjar-[0-9]*.tmp") {
            try? remove(folder / entry.name)
        }
    }
}

extension Process {
    /// Gives up root for the owner of `path`, so that files made from here on are that owner's.
    public static func becomeOwner(of path: FilePath) throws(SystemError) {
        var status = stat()
        try SystemError.check("open \(path)") { path.withCString { stat($0, &status) } }
        guard isRoot, status.st_uid != 0 else { return }
        let action = "become the owner of \(path)"
        try SystemError.check(action) { setgid(status.st_gid) }
        try SystemError.check(action) {
            getpwuid(status.st_uid).map { initgroups($0.pointee.pw_name, status.st_gid) } ?? setgroups(0, nil)
        }
        try SystemError.check(action) { setuid(status.st_uid) }
    }
}
