import Platform
import Testing

/// What can be read from the text of a path or a URL.
@Suite struct PathTests {
    @Test(
        arguments: [
            ("a/b/c.FLAC", "a/b", "c.FLAC", "flac"), ("c", "", "c", ""), ("/c.tar.gz", "/", "c.tar.gz", "gz"),
            ("v1.0/c", "v1.0", "c", ""), ("", "", "", ""),
        ] as [(FilePath, FilePath, Bytes, Bytes)])
    func partsOfAPath(path: FilePath, parent: FilePath, name: Bytes, suffix: Bytes) {
        #expect([path.parent.bytes, path.fileName, path.fileSuffix] == [parent.bytes, name, suffix])
        #expect(parent / name == path)
    }

    @Test(
        arguments: [("a/b", "a", "b"), ("a", "a", ""), ("ab/c", "a", nil), ("a", "", "a"), ("/a", "/", "a")]
            as [(FilePath, FilePath, Bytes?)])
    func relativePaths(path: FilePath, folder: FilePath, rest: Bytes?) { #expect(path.relative(to: folder) == rest) }

    @Test func onlyPlainRelativePathsAreConfined() {
        #expect((["", "a", "a/..b", ".../c"] as [FilePath]).filter { !$0.isConfined } == [])
        #expect((["/a", "..", "a/../b", "a//b", "./a", "a/", "a\0b"] as [FilePath]).filter(\.isConfined) == [])
    }

    @Test(
        arguments: [("a/./b//c/", "a/b/c"), ("/a/../b", "/b"), ("a/..", ""), ("a/../..", nil)]
            as [(FilePath, FilePath?)])
    func normalizing(path: FilePath, normal: FilePath?) { #expect(path.normalized == normal) }

    @Test func urls() {
        #expect((["HTTP://h", "a b://h", "://h", "a/b"] as [Bytes]).map(\.urlScheme) == ["http", nil, nil, nil])
        #expect(("http://me:p@ss@host/a@b" as Bytes).withoutCredentials == "http://host/a@b")
        let everyByte = Bytes(Array(0...255))
        #expect(everyByte.percentEncoded.isASCII && everyByte.percentEncoded.percentDecoded == everyByte)
        #expect(("100% a%20b %zz %4" as Bytes).percentDecoded == "100% a b %zz %4")
    }
}
