import Codecs
import Model
import Platform
import PlaylistFormats
import Sources
import Text

/// Decides which names on disk are part of a source. It opens no music.
struct FolderWalk: Sendable {
    /// The entries that a scan cares about.
    private enum EntryKind {
        case audio, playlist, folder

        init?(of entry: FolderEntry) {
            let suffix = entry.name.fileSuffix
            switch entry.status.kind {
            case .folder: self = .folder
            case .file where AudioReader.isAudio(suffix: suffix): self = .audio
            case .file where PlaylistFormat(suffix: suffix) != nil: self = .playlist
            default: return nil
            }
        }
    }

    /// The file whose lines are patterns of the names to leave out, in its folder and below.
    static let ignoreFileName: Bytes = ".mpdignore"
    private static let ignoreFileSizeLimit: Int = 1 << 20
    /// The most links on the way to a folder. Folders that link to each other have more routes between them than any
    /// scan could walk.
    private static let linkLimit: Int = 3

    let sources: SourceMap

    /// The folders from the source's root down to `uri`, as far as they exist and are admitted.
    func descend(to uri: URI, in source: Source) throws -> [WalkedFolder] {
        var folder = WalkedFolder(source: source, uri: source.name, status: try Files.status(source.path))
        var chain = [folder]
        let names = (uri.relative(to: source.name) ?? "").pieces(between: "/")
        for name in names where !name.isEmpty {
            let patterns = folder.ignorePatterns + readIgnoreFile(in: folder)
            guard let entry = try Files.entry(folder.path / name), admits(entry, in: folder, ignoring: patterns),
                let child = subfolder(entry, of: folder, ignoring: patterns), child.linkCount <= Self.linkLimit
            else { break }
            folder = child
            chain.append(child)
        }
        return chain
    }

    /// `reject` is told of each entry that would belong in the library but cannot, with the reason.
    func list(_ folder: WalkedFolder, reject: (URI, _ reason: String) -> Void) throws -> FolderListing {
        let entries = try Files.list(folder.path)
        let hasIgnoreFile = entries.contains { $0.name == Self.ignoreFileName }
        let patterns = folder.ignorePatterns + (hasIgnoreFile ? readIgnoreFile(in: folder) : [])
        let isImported = sources.importRule(forFilesIn: folder.uri, of: folder.source)

        var listing = FolderListing()
        for entry in entries where admits(entry, in: folder, ignoring: patterns) {
            guard let kind = EntryKind(of: entry) else { continue }
            if let fault = FileNames.fault(of: entry.name, in: folder.uri) {
                reject(folder.uri / entry.name, fault)
                continue
            }
            switch kind {
            case .audio, .playlist:
                listing.mediaNames.append(entry.name)
                guard isImported(entry.name) else { continue }
                if kind == .audio { listing.audio.append(entry) } else { listing.playlists.append(entry) }
            case .folder:
                guard let child = subfolder(entry, of: folder, ignoring: patterns) else { continue }
                if child.linkCount <= Self.linkLimit {
                    listing.subfolders.append(child)
                } else {
                    reject(child.uri, "it lies behind more than \(Self.linkLimit) links to folders")
                }
            }
        }
        return listing
    }

    /// Whether the entry is neither hidden, nor ignored, nor a link that the settings forbid.
    private func admits(_ entry: FolderEntry, in folder: WalkedFolder, ignoring patterns: [Bytes]) -> Bool {
        if FileNames.isHidden(entry.name, isInNamedSource: !folder.source.name.isRoot) { return false }
        if patterns.contains(where: { Files.name(entry.name, matches: $0) }) { return false }
        return !entry.isLink || sources.allowsLink(at: folder.path / entry.name, in: folder.source)
    }

    /// Nil unless the entry is a folder that the walk may enter.
    private func subfolder(_ entry: FolderEntry, of folder: WalkedFolder, ignoring patterns: [Bytes]) -> WalkedFolder? {
        guard entry.status.kind == .folder else { return nil }
        let uri = folder.uri / entry.name
        let ancestors = folder.ancestors + [folder.status]
        let isLoop = ancestors.contains { $0.inode == entry.status.inode && $0.device == entry.status.device }
        let hasNameOfOtherSource = folder.uri.isRoot && !sources.belongs(uri, to: folder.source)
        let isDataFolder = folder.path / entry.name == sources.dataFolder
        if isLoop || hasNameOfOtherSource || isDataFolder { return nil }
        return WalkedFolder(
            source: folder.source, uri: uri, status: entry.status, ignorePatterns: patterns, ancestors: ancestors,
            linkCount: folder.linkCount + (entry.isLink ? 1 : 0))
    }

    /// The patterns of the folder's own ignore file; none if that cannot be read.
    private func readIgnoreFile(in folder: WalkedFolder) -> [Bytes] {
        let content = try? Files.read(folder.path / Self.ignoreFileName, limit: Self.ignoreFileSizeLimit)
        let lines = (content?.textLines ?? []).map(\.trimmed.fromUnknownEncoding)
        return lines.filter { !$0.isEmpty && !$0.hasPrefix("#") }
    }
}
