import Platform
import Text

/// A filter that is kept for later, with the text that it is stored and shown as. It compares as `find` does.
public struct FilterText: Equatable, Sendable {
    public static var everything: FilterText { FilterText(text: "", filter: .everything) }

    /// One expression, or nothing for all songs.
    public let text: Bytes
    public let filter: Filter

    /// From a command's arguments, or from a stored text.
    public init(parsing arguments: [Bytes]) throws(Failure) {
        guard !arguments.isEmpty, arguments != [""] else {
            self = .everything
            return
        }
        let parsed = try FilterParser.parse(arguments, folding: .exact)
        if arguments.count == 1 {
            text = arguments[0]
        } else {
            let areAllExpressions = arguments.allSatisfy { $0.hasPrefix("(") }
            text = areAllExpressions ? "(\(arguments.joined(by: " AND ")))" : parsed.expression
        }
        guard text.isPrintable(limit: Tags.valueLimit) else {
            throw Failure(.argument, "A filter that is kept must be one line of at most \(Tags.valueLimit) bytes")
        }
        // What is stored must be readable again, and joining has made it one level deeper.
        filter = try FilterParser.parse([text], folding: .exact)
    }

    private init(text: Bytes, filter: Filter) {
        self.text = text
        self.filter = filter
    }

    public static func == (left: FilterText, right: FilterText) -> Bool { left.text == right.text }
}
