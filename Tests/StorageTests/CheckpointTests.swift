import Glibc
import Platform
import SQLite
import Testing

@testable import Repositories

struct CheckpointTests {
    /// Queries that overlap leave no moment without a reader, which is what lets a log grow without end.
    @Test func theLogStartsAfreshAlthoughSomeReaderAlwaysUsesIt() throws {
        var template = Array("/tmp/nightjar-test-XXXXXX".utf8CString)
        let folder = try template.withUnsafeMutableBufferPointer {
            FilePath(Bytes(cString: try #require($0.baseAddress.flatMap(mkdtemp))))
        }
        defer { Files.removeTree(folder) }
        let writer = try IndexSchema.open(folder / "index")
        let readers = try (0..<2).map { _ in try Database(path: writer.path, isReadOnly: true) }
        func readAgain(_ reader: Database) throws {
            try? reader.run("COMMIT")
            try reader.execute(script: "BEGIN; SELECT * FROM facts")
        }
        for round in 0..<20 {
            try readAgain(readers[round % 2])
            try MetadataTable(writer).set(.generation, to: round)
        }
        #expect(writer.pagesInLog > 20)

        // While the writer keeps trying, each reader ends and begins again: once to catch up, and once to let go.
        for _ in 0..<2 {
            #expect(try !writer.checkpoint())
            for reader in readers { try readAgain(reader) }
        }
        #expect(try writer.checkpoint())
        try MetadataTable(writer).set(.generation, to: 100)
        #expect(writer.pagesInLog == 1)
    }
}
