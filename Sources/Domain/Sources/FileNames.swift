import Codecs
import Model
import Platform
import PlaylistFormats
import Text

/// What the name of a file or folder in a source says about it.
public enum FileNames {
    /// Folders that file systems, backup tools and file managers keep for themselves.
    private static let housekeeping: Set<Bytes> = [
        ".", "..", ".@__thumb", ".appledouble", ".git", ".recycle", ".snapshot", ".snapshots", ".stversions", ".sync",
        ".zfs",
    ]

    /// Whether scans pass over this name.
    /// Music has names such as `...And Justice for All` and `.38 Special`, so a leading dot alone hides nothing.
    /// But clients can mount named sources, whose private folders are none of their business.
    public static func isHidden(_ name: Bytes, isInNamedSource: Bool) -> Bool {
        guard name.byte(at: 0) == "." else { return false }
        let name = name.lowercasedASCII
        let isHousekeeping = name.hasPrefix("._") || name.hasPrefix(".trash") || housekeeping.contains(name)
        let isPrivate = isInNamedSource && name.byte(at: 1).isLetter
        return isHousekeeping || isPrivate
    }

    /// Why no reply could carry this name; nil if one can.
    public static func fault(of name: Bytes, in folder: URI) -> String? {
        if name.hasLineBreak { return "its name has a line break, which the protocol cannot carry" }
        if !name.isValidUTF8 { return "its name is not UTF-8, which clients require; convmv can convert it" }
        if folder.bytes.count + name.count > Tags.valueLimit { return "its path is too long for clients" }
        return nil
    }

    /// Whether this names audio, a playlist or a cover.
    public static func isMedia(_ name: Bytes) -> Bool {
        AudioReader.isAudio(suffix: name.fileSuffix) || PlaylistFormat(suffix: name.fileSuffix) != nil
            || CoverFiles.preference(ofName: name) != nil
    }

    /// Whether clients may see this entry of a mounted disk: a folder or a media file that is not hidden.
    public static func isShownToClients(_ entry: FolderEntry) -> Bool {
        guard !isHidden(entry.name, isInNamedSource: true), fault(of: entry.name, in: .root) == nil else {
            return false
        }
        return entry.status.kind == .folder || isMedia(entry.name)
    }
}
