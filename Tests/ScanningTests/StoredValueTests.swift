import Glibc
import Model
import Platform
import Sources
import Testing

@testable import Scanning

/// Known answers for what a scan stores about files. If one changed, an upgrade would read or copy all music again.
final class StoredValueTests {
    private let root: FilePath

    init() throws {
        var template = Array("/tmp/nightjar-test-XXXXXX".utf8CString)
        root = try template.withUnsafeMutableBufferPointer {
            FilePath(Bytes(cString: try #require($0.baseAddress.flatMap(mkdtemp))))
        }
    }

    deinit { Files.removeTree(root) }

    @Test func stampOfAFile() throws {
        try write("12345", to: "song.flac")
        #expect(try Files.status(root / "song.flac").stamp == -6_435_788_674_114_747_976)
    }

    @Test func digestOfAFolderCoversItsAudioAndPlaylistsOnly() throws {
        try write("no music", to: "cover.jpg")
        #expect(try digestOfRoot() == 0)
        try write("12345", to: "01 Jóga.flac")
        try write("123", to: "album.m3u")
        #expect(try digestOfRoot() == -3_868_265_672_450_432_956)
    }

    @Test func namesOfOfflineCopies() {
        #expect(SourceMap.nameOfCopy(of: "nas/Björk/01.FLAC") == "ml9z3sjhqxj3-1loox8vjsgfab.flac")
        #expect(SourceMap.nameOfCopy(ofCoverIn: "nas/Björk") == "21k04bsvabq5g-1yufnmjbsk81f.")
    }

    /// Writes a file with a fixed modification time.
    private func write(_ content: Bytes, to name: Bytes) throws {
        try Files.replace(root / name, with: content)
        let time = timespec(tv_sec: 1_700_000_000, tv_nsec: 123_456_789)
        try #require(utimensat(AT_FDCWD, (root / name).bytes.text, [time, time], 0) == 0)
    }

    private func digestOfRoot() throws -> Int {
        let source = Source(name: .root, path: root)
        let walk = FolderWalk(sources: SourceMap(settings: LibrarySettings(), dataFolder: root / "data"))
        let folder = try #require(try walk.descend(to: .root, in: source).first)
        return try walk.list(folder).digest
    }
}
