import Model
import Platform
import Text

@testable import HTTP
@testable import Subsonic

extension FuzzTarget {
    /// A form, each of whose values is read in every way and written into a reply.
    static let form = FuzzTarget("form") { input in
        guard let fields = input.formFields(limit: 100) else { return false }
        let parameters = Parameters(fields)
        let document = Document(.json, root: "reply", namespace: "")
        for (name, value) in fields {
            _ = try? parameters.integers(name)
            _ = try? parameters.window(count: name, offset: name, usual: 1)
            if let id = ItemID(value) { document.id("id", id) }
            if let range = value.byteRange(ofSize: 1000) {
                precondition(range.clamped(to: 0..<1000) == range, "a range lies outside its file")
            }
            document.text("text", value)
        }
        document.closeAll()
        precondition(document.takeOutput().isValidUTF8, "a reply is not UTF-8")
        return !fields.isEmpty
    }
}
