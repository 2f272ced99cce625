import Glibc

/// Replacing a file in one step: the new content goes into a draft beside it, which then takes its name.
/// After a crash the path holds all of the old content or all of the new.
extension Files {
    /// What a power cut just after a replacement may leave. Each step down waits for the disk once more.
    public enum Durability: Sendable {
        /// Even a file that is cut short.
        case anything
        /// All of the old content or all of the new.
        case oldOrNew
        case new
    }

    /// The shell pattern that the name of every draft fits.
    private static let draftPattern: Bytes = ".nightjar-[0-9]*.tmp"

    public static func replace(_ path: FilePath, with content: Bytes, durability: Durability = .new) throws {
        try replace(path, durability: durability) { file, _ in try file.writeAll(content) }
    }

    /// As `replace`, with a file that no other user may read.
    public static func replacePrivately(_ path: FilePath, filling fill: (Descriptor, FilePath) throws -> Void) throws {
        try replace(path) { file, draft in
            fchmod(file.number, openToOwner)
            try fill(file, draft)
        }
    }

    /// Replaces a file with what `fill` writes to the empty draft, of which it also gets the path.
    public static func replace(
        _ path: FilePath, durability: Durability = .new, filling fill: (Descriptor, FilePath) throws -> Void
    ) throws {
        let target = (try? realPath(path)) ?? path
        let draft = draftPath(for: target)
        do {
            let file = try Descriptor(path: draft, mode: .replace)
            if let old = try? status(target) { fchmod(file.number, old.permissions) }
            try fill(file, draft)
            if durability != .anything { try file.synchronize(whose: path) }
            try rename(draft, to: target)
        } catch {
            try? remove(draft)
            guard let systemError = error as? SystemError else { throw error }
            // The message names the file that the user knows, not the draft.
            throw SystemError(code: systemError.code, action: "write \(path)")
        }
        if durability == .new { try synchronize(target.parent) }
    }

    /// Removes what a crash in the middle of `replace` has left in this folder.
    public static func removeDrafts(in folder: FilePath) {
        let candidates = (try? names(in: folder)) ?? []
        for draft in candidates where name(draft, matches: draftPattern) { try? remove(folder / draft) }
    }

    private static func draftPath(for target: FilePath) -> FilePath {
        target.parent / ".nightjar-\(UInt(bitPattern: StableHash(of: target.bytes).value)).tmp"
    }
}
