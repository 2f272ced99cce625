import Model
import Platform
import Repositories

/// Has the scan's workers read the changed folders, a limited number of files ahead of the indexer.
final class ReadingQueue {
    /// What a worker has made of one changed folder.
    private struct ReadFolder: Sendable {
        /// Empty if the folder could not be read.
        let contents: [FolderContent]
        let fileCount: Int
    }

    /// A commit rewrites pages all over the indexes, so batches of a fixed size would make a scan quadratic.
    /// Instead one file is read ahead for this many songs of the library, within the limits below.
    private static let songsPerFileAhead: Int = 10
    private static let limitsOfFilesAhead: ClosedRange<Int> = 4000...50_000
    private static let longestWaitForBatch: TimeSpan = .milliseconds(250)

    private let context: ScanContext
    private let index: SongRepository
    private let workers: ScanWorkers<ReadFolder>
    private let reader: FolderReader
    /// The folders that no worker has been given yet.
    private var waiting: ArraySlice<ListedFolder>
    /// How many files the workers have been given that are in no batch yet.
    private var filesAhead: Int = 0

    /// The workers begin at once.
    init(_ folders: [ListedFolder], of source: Source, context: ScanContext, index: SongRepository) throws {
        let workers: ScanWorkers<ReadFolder> = context.workers(for: source)
        self.context = context
        self.index = index
        self.workers = workers
        reader = FolderReader(context: context) {
            context.progress.update { $0.filesDone += 1 }
            workers.showSignOfLife()
        }
        waiting = folders[...]
        try readAhead()
    }

    /// The folders that have been read since the last call, by URI, which may be none. Nil once all have been taken.
    func nextBatch() throws -> [FolderContent]? {
        guard let results = try workers.collect(upTo: Self.longestWaitForBatch) else { return nil }
        filesAhead -= results.reduce(0) { $0 + $1.fileCount }
        try readAhead()
        return results.flatMap(\.contents).sorted { $0.folder.uri < $1.folder.uri }
    }

    private func readAhead() throws {
        let librarySize = Int(try index.highestID().number)
        let limit = (librarySize / Self.songsPerFileAhead).clamped(to: Self.limitsOfFilesAhead)
        while filesAhead < limit, !waiting.isEmpty {
            let listed = waiting.removeFirst()
            filesAhead += listed.fileCount
            workers.submit { [reader, context] in
                do {
                    return ReadFolder(contents: try reader.read(listed.folder), fileCount: listed.fileCount)
                } catch {
                    if !(error is CancellationError) { context.progress.skip(listed.folder.uri, because: error) }
                    return ReadFolder(contents: [], fileCount: listed.fileCount)
                }
            }
        }
    }
}
