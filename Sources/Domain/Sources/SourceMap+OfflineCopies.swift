import Model
import Platform

/// Where offline copies lie in the data folder. Their names are part of its format.
extension SourceMap {
    public var offlineRoot: FilePath { dataFolder / "offline" }

    public func offlineFolder(of source: Source) -> FilePath {
        offlineRoot / Self.nameOfCopy(ofCoverIn: source.name)
    }

    /// The copy of a song's file, if there is one. May block, but never touches the source.
    public func offlineCopy(of file: URI) -> FilePath? { existingCopy(named: Self.nameOfCopy(of: file), near: file) }

    /// The copy of a folder's cover, if there is one. May block, but never touches the source.
    public func offlineCopy(ofCoverIn folder: URI) -> FilePath? {
        existingCopy(named: Self.nameOfCopy(ofCoverIn: folder), near: folder)
    }

    /// Two hashes of the URI, and its suffix, since some formats are known only by that.
    public static func nameOfCopy(of file: URI) -> Bytes {
        let longestSuffix = 8
        let first = StableHash(of: file.bytes)
        var second = StableHash()
        second.add(file.bytes.count)
        second.add(file.bytes)
        let hashes = [first, second].map { Bytes(String(UInt(bitPattern: $0.value), radix: 36)) }
        return hashes.joined(by: "-") + "." + file.fileSuffix.first(longestSuffix)
    }

    /// The name of a folder's cover is made from the folder's URI with a slash, which no file's URI ends in.
    public static func nameOfCopy(ofCoverIn folder: URI) -> Bytes { nameOfCopy(of: URI(folder.bytes + "/")) }

    private func existingCopy(named name: Bytes, near uri: URI) -> FilePath? {
        guard let source = source(of: uri), source.keepsOffline else { return nil }
        let path = offlineFolder(of: source) / name
        return Files.kind(path) == .file ? path : nil
    }
}
