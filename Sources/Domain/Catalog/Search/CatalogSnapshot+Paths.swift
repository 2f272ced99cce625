import Model
import Platform
import Repositories

extension CatalogSnapshot {
    /// The folders and files of all sources whose paths have the words.
    /// The contents of a matching folder match too, so they come last, in the order of their URIs.
    public func searchPaths(_ text: Bytes, window: Range<Int>) throws -> [PathMatch] {
        let matches = try PathRepository(database).search(SearchText.words(ofQuery: text))
        let folders = Set(matches.lazy.filter(\.isFolder).map(\.uri))
        func isInMatchingFolder(_ match: PathMatch) -> Bool { folders.contains(match.uri.parent) }

        let outermost = matches.filter { !isInMatchingFolder($0) }
        var ordered = outermost.filter(\.isFolder) + outermost.filter { !$0.isFolder }
        let isWindowFull = ordered.count >= window.upperBound
        if !isWindowFull { ordered += matches.filter(isInMatchingFolder).sorted { $0.uri < $1.uri } }
        return Array(ordered.within(window))
    }
}
