import Model
import Platform
import Repositories
import Text

extension CatalogSnapshot {
    /// The folders and files of all sources whose paths have the words.
    /// The contents of a matching folder match too, so they come last, in the order of their URIs.
    public func searchPaths(_ text: Bytes, window: Range<Int>) throws -> [PathMatch] {
        try requireWordIndex()
        let matches = try paths(with: SearchText.words(ofQuery: text))
        let folders = Set(matches.lazy.filter(\.isFolder).map(\.uri))
        func isInMatchingFolder(_ match: PathMatch) -> Bool { folders.contains(match.uri.parent) }

        let outermost = matches.filter { !isInMatchingFolder($0) }
        var ordered = outermost.filter(\.isFolder) + outermost.filter { !$0.isFolder }
        let isWindowFull = ordered.count >= window.upperBound
        if !isWindowFull { ordered += matches.filter(isInMatchingFolder).sorted { $0.uri < $1.uri } }
        return Array(ordered.within(window))
    }

    /// The files and folders in whose paths each word starts a word.
    /// Those with more of the words in their own names come first, and of those the ones with fewer words in all.
    private func paths(with words: [Word]) throws -> [PathMatch] {
        var found: [(missesInName: Int, length: Int, match: PathMatch)] = []
        try PathRepository(database).forEachFolder(perhapsWith: words) { folder, names in
            try cancellation.check()
            var path = Tokens()
            path.add(path: folder)
            let pathLength = path.count
            let isInPath = words.map(path.haveStart)
            func consider(_ match: PathMatch, named name: Tokens) {
                let misses = words.indices.filter { !name.haveStart(of: words[$0]) }
                guard misses.allSatisfy({ isInPath[$0] }) else { return }
                found.append((misses.count, pathLength + (match.isFolder ? 0 : name.count), match))
            }
            consider(PathMatch(uri: folder, isFolder: true), named: Tokens(of: folder.fileName))
            for name in names {
                var tokens = Tokens()
                tokens.add(fileName: name)
                consider(PathMatch(uri: folder / name, isFolder: false), named: tokens)
            }
        }
        found.sort { ($0.missesInName, $0.length, $0.match.uri) < ($1.missesInName, $1.length, $1.match.uri) }
        return found.map(\.match)
    }
}
