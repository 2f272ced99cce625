import Model
import Platform
import Text

/// Where the items that start with one letter begin in a list.
public struct LetterPlace: Sendable {
    /// In upper case. `#` stands for all that is no letter.
    public let letter: Bytes
    public let position: Int
}

/// A sorted list of names, albums or songs, whose items are made only when they are asked for.
struct BrowseList {
    let count: Int
    let item: (Int) -> BrowsePage.Item
    /// The text that an item is sorted by. Nil unless the order is alphabetical.
    let sortName: ((Int) -> Bytes)?

    func page(_ window: Range<Int>) -> BrowsePage {
        BrowsePage(total: count, items: window.clamped(to: 0..<count).map(item))
    }

    /// Items with one initial stand together, so each run is passed over by bisection.
    func letters() -> [LetterPlace] {
        guard let sortName else { return [] }
        func initial(at position: Int) -> Unicode.Scalar? {
            Folding.forgiving.apply(to: sortName(position)).withPaddedNumbers.text.unicodeScalars.first
        }
        var places: [LetterPlace] = []
        var start = 0
        while start < count {
            let first = initial(at: start)
            let letter = first.flatMap { $0.properties.isAlphabetic ? Bytes($0.properties.uppercaseMapping) : nil }
            if places.last?.letter != letter ?? "#" {
                places.append(LetterPlace(letter: letter ?? "#", position: start))
            }
            start = (start + 1..<count).endOfRun { initial(at: $0) == first }
        }
        return places
    }
}
