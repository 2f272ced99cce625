import Model
import Platform
import Text

/// A parser, and what must hold of its result for any input.
struct FuzzTarget: Sendable {
    let name: String
    /// Tells whether the parser made anything of the input. To throw is to refuse it, which is no fault.
    let parse: @Sendable (Bytes) throws -> Bool

    init(_ name: String, _ parse: @escaping @Sendable (Bytes) throws -> Bool) {
        (self.name, self.parse) = (name, parse)
    }

    static let all =
        protocolTargets + [form, configuration] + playlistTargets + takeoverTargets + [queue] + audioTargets
        + soundTargets

    func accepts(_ input: Bytes) -> Bool { (try? parse(input)) ?? false }
}

/// No tag may add a line to a reply, or make one that a client cannot read.
func check(_ tags: Tags) {
    for (_, value) in tags {
        precondition(!value.isEmpty && value.count <= Tags.valueLimit, "a tag has \(value.count) bytes")
        precondition(value.isValidUTF8 && !value.hasLineBreak && !value.contains(0), "a tag is not one line of text")
    }
}

func check(_ range: TimeRange) {
    precondition(
        range.start >= .zero && range.end ?? .microseconds(.max) > range.start, "a range ends before it starts")
}
