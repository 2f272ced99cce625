import Model
import Platform

extension TagSet {
    /// Reads `none` or a list of tags. A leading `+` or `-` changes the standard set instead of replacing it.
    /// A sign also holds for the tags after it.
    init(parsing text: Bytes) throws {
        func hasSign(_ word: Bytes) -> Bool { word.hasPrefix("+") || word.hasPrefix("-") }
        let words = text.pieces(between: ",").map(\.trimmed).filter { !$0.isEmpty }
        self = hasSign(words.first ?? "") ? .standard : []
        var isRemoving = false
        for word in words where word.lowercasedASCII != "none" {
            if hasSign(word) { isRemoving = word.hasPrefix("-") }
            let name = hasSign(word) ? word.part(from: 1) : word
            guard let tag = Tag(named: name) else {
                throw ConfigurationError("unknown tag \"\(name)\"\(suggestion(for: name, among: Tag.names) ?? "")")
            }
            if isRemoving { subtract(TagSet(tags: [tag])) } else { formUnion(TagSet(tags: [tag])) }
        }
    }
}
