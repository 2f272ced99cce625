import Glibc

/// Replacing a file in one step: the new content goes into a draft beside it, which then takes its name.
/// After a crash or power cut the path holds all of the old content or all of the new.
extension Files {
    /// The shell pattern that the name of every draft fits.
    private static let draftPattern: Bytes = ".nightjar-[0-9]*.tmp"

    public static func replace(_ path: FilePath, with content: Bytes) throws {
        try replace(path) { try $0.writeAll(content) }
    }

    /// Replaces a file with what `fill` writes to the empty draft.
    public static func replace(_ path: FilePath, writing fill: (Descriptor) throws -> Void) throws {
        try replace(path) { file, _ in try fill(file) }
    }

    /// The same, for a `fill` that also needs the draft's path.
    public static func replace(_ path: FilePath, filling fill: (Descriptor, FilePath) throws -> Void) throws {
        let target = (try? realPath(path)) ?? path
        let draft = draftPath(for: target)
        do {
            let file = try Descriptor(path: draft, mode: .replace)
            if let old = try? status(target) { fchmod(file.number, old.permissions) }
            try fill(file, draft)
            try file.synchronize()
            try rename(draft, to: target)
        } catch {
            try? remove(draft)
            guard let systemError = error as? SystemError else { throw error }
            // The message names the file that the user knows, not the draft.
            throw SystemError(code: systemError.code, action: "write \(path)")
        }
    }

    /// Removes what a crash in the middle of `replace` has left in this folder.
    public static func removeDrafts(in folder: FilePath) {
        let entries = (try? list(folder)) ?? []
        for entry in entries where name(entry.name, matches: draftPattern) { try? remove(folder / entry.name) }
    }

    private static func draftPath(for target: FilePath) -> FilePath {
        target.parent / ".nightjar-\(UInt(bitPattern: StableHash(of: target.bytes).value)).tmp"
    }
}
