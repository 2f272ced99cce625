import Model
import Platform

/// A folder of music.
public struct Source: Hashable, Sendable {
    /// Its top-level directory in the library; empty for `music_directory`, which is the library's root.
    public let name: Bytes
    public let path: Bytes

    public init(name: Bytes, path: Bytes) { (self.name, self.path) = (name, path) }

    public func path(of uri: Bytes) -> Bytes { path / (uri.relative(to: name) ?? "") }
}

public struct SymlinkRules: Sendable {
    let followsInside: Bool
    let followsOutside: Bool

    public init(followsInside: Bool, followsOutside: Bool) {
        (self.followsInside, self.followsOutside) = (followsInside, followsOutside)
    }

    func allowsLink(at path: Bytes, in source: Source) -> Bool {
        if followsInside == followsOutside { return followsInside }
        guard let target = try? Files.realPath(path), let root = try? Files.realPath(source.path) else { return false }
        return target.isWithin(root) ? followsInside : followsOutside
    }
}

/// The only translation between the library's URIs and the file system's paths.
public final class Sources: Sendable {
    let symlinks: SymlinkRules
    private let list: Locked<[Source]>

    public init(_ sources: [Source], symlinks: SymlinkRules) { (list, self.symlinks) = (Locked(sources), symlinks) }

    public var all: [Source] { list.value }
    public var root: Source? { all.first(where: \.name.isEmpty) }

    public func source(of uri: Bytes) -> Source? {
        all.first { !$0.name.isEmpty && uri.isWithin($0.name) } ?? root
    }

    /// Never leads out of a source, except through a link that the settings allow. May block.
    public func path(of uri: Bytes) throws -> Bytes {
        guard uri.isConfinedPath else { throw Failure(.argument, "Malformed path") }
        guard let source = source(of: uri) else { throw Failure.noSuchDirectory }
        let path = source.path(of: uri)
        if !symlinks.followsOutside, let target = try? Files.realPath(path),
            !target.isWithin(try Files.realPath(source.path))
        {
            throw Failure(.permission, "\(uri) leads out of the music folder")
        }
        return path
    }

    /// Where the song's audio is: a path, or a stream's URL. May block.
    public func location(of song: Song) throws -> Bytes {
        song.isRemote || song.fileURI.isAbsolutePath ? song.fileURI : try path(of: song.fileURI)
    }

    /// Judged by the text alone.
    public func uri(ofPath path: Bytes) -> Bytes? {
        guard let path = path.normalizedPath else { return nil }
        let innermostFirst = all.sorted { $0.path.count > $1.path.count }
        return innermostFirst.lazy.compactMap { source in path.relative(to: source.path).map { source.name / $0 } }
            .first
    }
}
