import Codecs
import Model
import Platform
import PlaylistFormats
import Sources
import Text

/// Decides which names on disk are part of a source. It opens no music.
struct FolderWalk: Sendable {
    /// The files that a scan cares about.
    private enum MediaKind {
        case audio, playlist
        /// Named like music, in a format that nothing here plays.
        case unplayable

        init?(suffix: Bytes) {
            if AudioReader.isAudio(suffix: suffix) {
                self = .audio
            } else if PlaylistFormat(suffix: suffix) != nil {
                self = .playlist
            } else if AudioReader.unplayableSuffixes.contains(suffix) {
                self = .unplayable
            } else {
                return nil
            }
        }
    }

    /// The file whose lines are patterns of the names to leave out, in its folder and below.
    static let ignoreFileName: Bytes = ".mpdignore"
    private static let ignoreFileSizeLimit: Int = 1 << 20
    /// The most links on the way to a folder. Folders that link to each other have more routes between them than any
    /// scan could walk.
    private static let linkLimit: Int = 3
    private static let usualFileCount: Int = 16

    let sources: SourceMap
    /// Is told of each entry that would belong in the library or decide about it but cannot, with the reason.
    var reject: @Sendable (URI, _ reason: String) -> Void = { _, _ in }

    /// The folders from the source's root down to `uri`, as far as they exist and are admitted.
    func descend(to uri: URI, in source: Source) throws -> [WalkedFolder] {
        var folder = WalkedFolder(source: source, uri: source.name, status: try Files.status(source.path))
        var chain = [folder]
        let names = (uri.relative(to: source.name) ?? "").pieces(between: "/")
        for name in names where !name.isEmpty {
            let patterns = folder.ignorePatterns + readIgnoreFile(in: folder)
            guard admits(name, in: folder, ignoring: patterns),
                let child = try subfolder(named: name, of: folder, ignoring: patterns)
            else { break }
            folder = child
            chain.append(child)
        }
        return chain
    }

    /// Throws unless the folder was read to its end. Without `examiningFiles`, the files' statuses may be blank.
    func list(_ folder: WalkedFolder, examiningFiles: Bool = true) throws -> FolderListing {
        var listing = FolderListing()
        var media: [(entry: FolderEntry, kind: MediaKind)] = []
        var faults: [(name: Bytes, error: any Error)] = []
        media.reserveCapacity(Self.usualFileCount)
        var hasIgnoreFile = false
        try Files.forEachItem(in: folder.path) { item in
            if let kind = MediaKind(suffix: item.name.fileSuffix) {
                let unexamined = examiningFiles ? nil : item.unexaminedFile
                do { if let entry = try unexamined ?? item.examine() { media.append((entry, kind)) } } catch {
                    faults.append((item.name, error))
                }
            } else if item.name == Self.ignoreFileName {
                hasIgnoreFile = true
            } else if !item.isKnownAsFile {
                listing.otherNames.append(item.name)
            }
        }
        let patterns = folder.ignorePatterns + (hasIgnoreFile ? readIgnoreFile(in: folder) : [])
        listing.ignorePatterns = patterns
        listing.otherNames.removeAll { !admits($0, in: folder, ignoring: patterns) }

        listing.mediaNames.reserveCapacity(media.count)
        listing.audio.reserveCapacity(media.count)
        let isImported = sources.importRule(forFilesIn: folder.uri, of: folder.source)
        for (entry, kind) in media where admits(entry.name, in: folder, ignoring: patterns) {
            add(entry, as: kind, of: folder, to: &listing, isImported: isImported(entry.name))
        }
        for (name, error) in faults where admits(name, in: folder, ignoring: patterns) {
            reject(folder.uri / name, "\(error)")
            listing.unreadableNames.insert(name)
        }
        return listing
    }

    /// Nil unless the name is that of a folder which the walk may enter.
    func subfolder(named name: Bytes, of parent: WalkedFolder, ignoring patterns: [Bytes]) throws -> WalkedFolder? {
        let uri = parent.uri / name
        let path = parent.path / name
        let hasNameOfOtherSource = parent.uri.isRoot && !sources.belongs(uri, to: parent.source)
        guard !hasNameOfOtherSource, path != sources.dataFolder else { return nil }
        guard let entry = try Files.entry(path), entry.status.kind == .folder, isUsable(entry, in: parent) else {
            return nil
        }

        let ancestors = parent.ancestors + [parent.status]
        let isLoop = ancestors.contains { $0.inode == entry.status.inode && $0.device == entry.status.device }
        guard !isLoop else { return nil }
        let linkCount = parent.linkCount + (entry.isLink ? 1 : 0)
        guard linkCount <= Self.linkLimit else {
            reject(uri, "it lies behind more than \(Self.linkLimit) links to folders")
            return nil
        }
        let leadsOut = try entry.isLink && !Files.realPath(path).isWithin(Files.realPath(parent.source.path))
        return WalkedFolder(
            source: parent.source, uri: uri, status: entry.status, ignorePatterns: patterns, ancestors: ancestors,
            linkCount: linkCount, beginsDisk: leadsOut || entry.status.device != parent.status.device)
    }

    /// For an entry that is named like audio or a playlist.
    private func add(
        _ entry: FolderEntry, as kind: MediaKind, of folder: WalkedFolder, to listing: inout FolderListing,
        isImported: Bool
    ) {
        if entry.status.kind == .folder { listing.otherNames.append(entry.name) }
        guard entry.status.kind == .file, isUsable(entry, in: folder) else { return }
        guard kind != .unplayable else {
            if isImported { reject(folder.uri / entry.name, "there is no decoder for .\(entry.name.fileSuffix) files") }
            return
        }
        listing.mediaNames.append(entry.name)
        guard isImported else { return }
        if kind == .audio { listing.audio.append(entry) } else { listing.playlists.append(entry) }
    }

    /// Whether the name is neither hidden nor ignored.
    private func admits(_ name: Bytes, in folder: WalkedFolder, ignoring patterns: [Bytes]) -> Bool {
        let isHidden = FileNames.isHidden(name, isInNamedSource: !folder.source.name.isRoot)
        return !isHidden && !patterns.contains { Files.name(name, matches: $0) }
    }

    /// Whether the entry is no link that the settings forbid, and has a name that clients can be told.
    private func isUsable(_ entry: FolderEntry, in folder: WalkedFolder) -> Bool {
        guard !entry.isLink || sources.allowsLink(at: folder.path / entry.name, in: folder.source) else { return false }
        guard let fault = FileNames.fault(of: entry.name, in: folder.uri) else { return true }
        reject(folder.uri / entry.name, fault)
        return false
    }

    /// The patterns of the folder's own ignore file; none if it has none, or that cannot be read.
    private func readIgnoreFile(in folder: WalkedFolder) -> [Bytes] {
        do {
            let content = try Files.read(folder.path / Self.ignoreFileName, limit: Self.ignoreFileSizeLimit)
            let text = TextDecoder()
            defer { text.reportLegacyText(in: folder.path / Self.ignoreFileName) }
            return content.textLines.map { text.decode($0).trimmed }.filter { !$0.isEmpty && !$0.hasPrefix("#") }
        } catch {
            let isAbsent = (error as? SystemError)?.isMissingFile == true
            if !isAbsent { reject(folder.uri / Self.ignoreFileName, "\(error). What it names is not left out") }
            return []
        }
    }
}
