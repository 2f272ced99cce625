import Model
import Platform
import Repositories

/// Has the scan's workers read the changed folders, a limited number of files ahead of the indexer.
final class ReadingQueue {
    /// Each commit rewrites some pages, and adds to the merging of the full-text tables. So batches grow with the library:
    /// one file is read ahead for this many of its songs, within the limits below. Three batches are in memory at a time.
    private static let songsPerFileAhead: Int = 10
    private static let limitsOfFilesAhead: ClosedRange<Int> = 8000...16_000

    private let context: ScanContext
    private let index: SongRepository
    private let workers: ScanWorkers<[FolderContent]>
    /// The folders that no worker has been given yet.
    private var waiting: ArraySlice<ListedFolder>
    /// The number of files in each folder that the workers have been given and that is in no batch yet.
    private var fileCounts: [URI: Int] = [:]

    /// The workers begin at once.
    init(_ folders: [ListedFolder], of source: Source, context: ScanContext, index: SongRepository) throws {
        self.context = context
        self.index = index
        workers = context.workers(for: source)
        waiting = folders[...]
        try readAhead()
    }

    /// The folders that have been read since the last call, by URI, which may be none. Nil once all have been taken.
    func nextBatch() throws -> [FolderContent]? {
        guard let outcomes = try workers.collectBatch() else { return nil }
        var contents: [FolderContent] = []
        for (uri, result) in outcomes {
            fileCounts[uri] = nil
            do { contents += try result.get() } catch { context.progress.skip(uri, unlessMovedOn: error) }
        }
        try readAhead()
        return contents.sorted { $0.folder.uri < $1.folder.uri }
    }

    private func readAhead() throws {
        let librarySize = Int(try index.highestID().number)
        let limit = (librarySize / Self.songsPerFileAhead).clamped(to: Self.limitsOfFilesAhead)
        var filesAhead = fileCounts.values.reduce(0, +)
        while filesAhead < limit, let listed = waiting.popFirst() {
            filesAhead += listed.fileCount
            fileCounts[listed.folder.uri] = listed.fileCount
            workers.submit(listed.folder.uri) { [context] in try FolderReader(context: context).read(listed) }
        }
    }
}
