import Codecs
import Model
import Platform
import PlaylistFormats
import Sources
import Text

/// A folder that a scan has reached, with what it inherits from those above it.
struct WalkedFolder: Sendable {
    let source: Source
    let uri: URI
    let status: FileStatus
    /// From the `.mpdignore` files above.
    fileprivate var ignored: [Bytes] = []
    /// A link back to one of these would make the walk endless.
    fileprivate var ancestors: [FileStatus] = []
    /// How many links lead here.
    fileprivate var linkCount: Int = 0

    var path: FilePath { source.path(of: uri) }
    var depth: Int { ancestors.count }
}

/// The entries of a folder that belong in the library.
struct FolderListing: Sendable {
    /// Imported or not.
    var mediaNames: [Bytes] = []
    var audio: [FolderEntry] = []
    var playlists: [FolderEntry] = []
    var subfolders: [WalkedFolder] = []

    /// Changes when any file does, in whatever order they are listed. Zero without files.
    var digest: Int {
        (audio + playlists).reduce(0) { sum, entry in
            var hash = StableHash(of: entry.name)
            hash.add(entry.status.stamp)
            return sum &+ hash.value
        }
    }
}

/// Decides which names on disk are part of a source. It opens no music.
struct FolderWalk: Sendable {
    private static let ignoreFile: Bytes = ".mpdignore"
    /// Folders that link to each other have more routes between them than any scan could walk.
    private static let linkLimit: Int = 3

    let sources: SourceMap

    /// The folders from the source's root down to `uri`, as far as they exist and are admitted.
    func descend(to uri: URI, in source: Source) throws -> [WalkedFolder] {
        var folder = WalkedFolder(source: source, uri: source.name, status: try Files.status(source.path))
        var chain = [folder]
        for name in (uri.relative(to: source.name) ?? "").pieces(between: "/") where !name.isEmpty {
            let ignored = folder.ignored + ignorePatterns(in: folder)
            guard let entry = try Files.entry(folder.path / name), admits(entry, in: folder, ignoring: ignored),
                let child = subfolder(entry, of: folder, ignoring: ignored), child.linkCount <= Self.linkLimit
            else { break }
            folder = child
            chain.append(child)
        }
        return chain
    }

    /// `reject` hears of music whose name no reply could carry.
    func list(_ folder: WalkedFolder, reject: (URI, String) -> Void) throws -> FolderListing {
        let entries = try Files.list(folder.path)
        let ignored =
            folder.ignored + (entries.contains { $0.name == Self.ignoreFile } ? ignorePatterns(in: folder) : [])
        var listing = FolderListing()
        let isImported = sources.importRule(forFilesIn: folder.uri, of: folder.source)
        for entry in entries where admits(entry, in: folder, ignoring: ignored) {
            let suffix = entry.name.fileSuffix
            let isAudio = entry.status.kind == .file && AudioReader.isAudio(suffix: suffix)
            let isPlaylist = entry.status.kind == .file && PlaylistFormat(suffix: suffix) != nil
            guard isAudio || isPlaylist || entry.status.kind == .folder else { continue }
            if let fault = FileNames.fault(of: entry.name, in: folder.uri) {
                reject(folder.uri / entry.name, fault)
            } else if isAudio || isPlaylist {
                listing.mediaNames.append(entry.name)
                guard isImported(entry.name) else { continue }
                if isAudio { listing.audio.append(entry) } else { listing.playlists.append(entry) }
            } else if let child = subfolder(entry, of: folder, ignoring: ignored) {
                if child.linkCount <= Self.linkLimit {
                    listing.subfolders.append(child)
                } else {
                    reject(child.uri, "it lies behind more than \(Self.linkLimit) links to folders")
                }
            }
        }
        return listing
    }

    private func admits(_ entry: FolderEntry, in folder: WalkedFolder, ignoring ignored: [Bytes]) -> Bool {
        !FileNames.isHidden(entry.name, isInNamedSource: !folder.source.name.isRoot)
            && !ignored.contains { Files.name(entry.name, matches: $0) }
            && (!entry.isLink || sources.allowsLink(at: folder.path / entry.name, in: folder.source))
    }

    private func subfolder(_ entry: FolderEntry, of folder: WalkedFolder, ignoring ignored: [Bytes]) -> WalkedFolder? {
        let (uri, ancestors) = (folder.uri / entry.name, folder.ancestors + [folder.status])
        let isLoop = ancestors.contains { $0.inode == entry.status.inode && $0.device == entry.status.device }
        let isShadowed = folder.uri.isRoot && sources.source(of: uri)?.name != folder.source.name
        guard entry.status.kind == .folder, !isLoop, !isShadowed, folder.path / entry.name != sources.dataFolder else {
            return nil
        }
        return WalkedFolder(
            source: folder.source, uri: uri, status: entry.status, ignored: ignored, ancestors: ancestors,
            linkCount: folder.linkCount + (entry.isLink ? 1 : 0))
    }

    private func ignorePatterns(in folder: WalkedFolder) -> [Bytes] {
        let lines = (try? Files.read(folder.path / Self.ignoreFile, limit: 1 << 20))?.textLines ?? []
        return lines.map(\.trimmed.fromUnknownEncoding).filter { !$0.isEmpty && !$0.hasPrefix("#") }
    }
}
