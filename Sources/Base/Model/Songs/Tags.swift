import Platform
import Text

/// A song's tag values in file order, packed as they are stored: the tag, a 16-bit length, the value.
/// Every value is fit for a protocol line.
public struct Tags: Equatable, Sendable, Sequence {
    /// The most bytes in a value.
    /// With the longest tag name, a line stays below the 4,096 bytes that libmpdclient can read.
    public static let valueLimit: Int = 4000
    /// The packed size from which further values are dropped.
    public static let sizeLimit: Int = 128 << 10
    private static let usualSize: Int = 160

    @inlinable static var headerSize: Int { 3 }

    public private(set) var packed: Bytes
    public var marks: TagMarks = []

    public init(packed: Bytes = Bytes(), marks: TagMarks = []) {
        self.packed = packed
        self.marks = marks
    }

    public init(_ pairs: some Sequence<(Tag, Bytes)>) {
        packed = Bytes()
        for (tag, value) in pairs { add(tag, value) }
    }

    public var isEmpty: Bool { packed.isEmpty }

    /// Adds a value, unless it is empty. A track or disc is reduced to its number: `03/12` is `3`.
    public mutating func add(_ tag: Tag, _ raw: Bytes) {
        if tag.isNumber {
            guard let number = raw.trimmed.leadingInteger, number > 0 else { return }
            append(tag, Bytes(String(number)))
        } else {
            append(tag, raw.printable(limit: Self.valueLimit))
        }
    }

    private mutating func append(_ tag: Tag, _ value: Bytes) {
        guard !value.isEmpty, packed.count < Self.sizeLimit else { return }
        if packed.isEmpty { packed.array.reserveCapacity(Self.usualSize) }
        packed.append(tag.rawValue)
        packed.append(littleEndian: value.count, width: 2)
        packed += value
    }

    /// Visits the raw tag and the place of each value, without allocating.
    @inlinable public static func walk(_ packed: Span<UInt8>, _ visit: (UInt8, Range<Int>) -> Void) {
        var offset = 0
        while offset + headerSize <= packed.count {
            let length = Int(packed[offset + 1]) + Int(packed[offset + 2]) << 8
            let start = offset + headerSize
            let end = start + length
            guard end <= packed.count else { return }
            visit(packed[offset], start..<end)
            offset = end
        }
    }

    public func makeIterator() -> IndexingIterator<[(tag: Tag, value: Bytes)]> {
        var items: [(tag: Tag, value: Bytes)] = []
        let array = packed.array
        Self.walk(array.span) { raw, range in
            if let tag = Tag(rawValue: raw) { items.append((tag, Bytes(array[range]))) }
        }
        return items.makeIterator()
    }

    public func values(_ tag: Tag) -> [Bytes] {
        var values: [Bytes] = []
        let array = packed.array
        Self.walk(array.span) { raw, range in
            if raw == tag.rawValue { values.append(Bytes(array[range])) }
        }
        return values
    }

    /// The first of a tag's values.
    public subscript(tag: Tag) -> Bytes? {
        var first: Range<Int>?
        let array = packed.array
        Self.walk(array.span) { raw, range in
            if raw == tag.rawValue, first == nil { first = range }
        }
        return first.map { Bytes(array.span.extracting($0)) }
    }

    /// The values of a tag or, if it has none, those of the best tag that stands in for it.
    public func valuesWithFallback(_ tag: Tag) -> [Bytes] {
        let own = values(tag)
        guard own.isEmpty else { return own }
        return tag.fallbacks.lazy.map(values).first { !$0.isEmpty } ?? []
    }

    /// The tags that have a value.
    public var present: TagSet {
        var bits: UInt64 = 0
        let array = packed.array
        Self.walk(array.span) { raw, _ in bits |= 1 << raw }
        return TagSet(rawValue: bits)
    }

    /// The total length of the values of these tags.
    public func byteCount(of tags: TagSet) -> Int {
        var count = 0
        let array = packed.array
        Self.walk(array.span) { raw, range in
            if tags.contains(rawTag: raw) { count += range.count }
        }
        return count
    }

    public func keeping(_ wanted: TagSet) -> Tags {
        guard !present.isSubset(of: wanted) else { return self }
        var kept = Tags(marks: marks)
        guard !wanted.isEmpty else { return kept }
        kept.packed.array.reserveCapacity(packed.count)
        let array = packed.array
        Self.walk(array.span) { raw, range in
            let withHeader = range.lowerBound - Self.headerSize..<range.upperBound
            if wanted.contains(rawTag: raw) { kept.packed.append(array.span.extracting(withHeader)) }
        }
        return kept
    }

    /// These tags, and those of `other` that these lack.
    public func completed(by other: Tags) -> Tags {
        let all = other.isEmpty ? packed : packed + other.keeping(TagSet.all.subtracting(present)).packed
        return Tags(packed: all, marks: marks.union(other.marks))
    }

    /// These tags, with the corrected ones in place of their own. An empty value takes a tag away.
    public func corrected(by corrections: [Tag: Bytes]) -> Tags {
        var tags = Tags(marks: marks)
        var unused = corrections
        for (tag, value) in self {
            if corrections[tag] == nil { tags.append(tag, value) }
            if let correction = unused.removeValue(forKey: tag) { tags.add(tag, correction) }
        }
        for (tag, value) in unused.sorted(by: { $0.key.rawValue < $1.key.rawValue }) { tags.add(tag, value) }
        return tags
    }
}
