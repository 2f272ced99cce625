import Model

/// Names one distinct value of one tag. The tag is in the high half, and the value's number in the low half.
public struct TagValueKey: Sendable {
    let rawValue: Int

    init(rawValue: Int) { self.rawValue = rawValue }
    init(tag: Tag, number: Int32) { rawValue = Int(tag.rawValue) << 32 | Int(number) }

    /// The value's number, which counts from one within its tag.
    var number: Int32 { Int32(truncatingIfNeeded: rawValue) }

    /// The raw values that the keys of this tag can have.
    @usableFromInline static func rawValues(of tag: Tag) -> ClosedRange<Int> {
        TagValueKey(tag: tag, number: 0).rawValue...TagValueKey(tag: tag, number: .max).rawValue
    }
}
