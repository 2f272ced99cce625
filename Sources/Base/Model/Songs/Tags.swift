import Platform
import Text

/// A song's tag values in file order, packed as they are stored: the tag, a 16-bit length, the value.
/// Every value is fit for a protocol line.
public struct Tags: Equatable, Sendable, Sequence {
    /// With the longest tag name, a line stays below the 4,096 bytes that libmpdclient can read.
    public static let valueLimit: Int = 4000
    public static let sizeLimit: Int = 128 << 10

    public private(set) var packed: Bytes

    public init(packed: Bytes = Bytes()) { self.packed = packed }

    public init(_ pairs: some Sequence<(Tag, Bytes)>) {
        packed = Bytes()
        for (tag, value) in pairs { add(tag, value) }
    }

    public var isEmpty: Bool { packed.isEmpty }

    /// Drops empty values. A track or disc is reduced to its number: `03/12` is `3`.
    public mutating func add(_ tag: Tag, _ raw: Bytes) {
        let value =
            tag.isNumber ? raw.trimmed.leadingInteger.flatMap { $0 > 0 ? Bytes(String($0)) : nil } ?? Bytes() : raw
        append(tag, value.printable(limit: Self.valueLimit))
    }

    private mutating func append(_ tag: Tag, _ value: Bytes) {
        guard !value.isEmpty, packed.count < Self.sizeLimit else { return }
        packed.append(tag.rawValue)
        packed.append(littleEndian: value.count, width: 2)
        packed += value
    }

    /// Visits the raw tag and the place of each value, without allocating.
    @inlinable public static func walk(_ packed: Span<UInt8>, _ visit: (UInt8, Range<Int>) -> Void) {
        var offset = 0
        while offset + 3 <= packed.count {
            let end = offset + 3 + Int(packed[offset + 1]) + Int(packed[offset + 2]) << 8
            guard end <= packed.count else { return }
            visit(packed[offset], offset + 3..<end)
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
        Self.walk(array.span) { if $0 == tag.rawValue { values.append(Bytes(array[$1])) } }
        return values
    }

    public subscript(tag: Tag) -> Bytes? { values(tag).first }

    public func valuesWithFallback(_ tag: Tag) -> [Bytes] {
        let own = values(tag)
        return own.isEmpty ? tag.fallbacks.lazy.map(values).first { !$0.isEmpty } ?? [] : own
    }

    public var present: TagSet {
        var bits: UInt64 = 0
        let array = packed.array
        Self.walk(array.span) { raw, _ in bits |= 1 << raw }
        return TagSet(rawValue: bits)
    }

    public func byteCount(of tags: TagSet) -> Int {
        var count = 0
        let array = packed.array
        Self.walk(array.span) { if tags.contains(rawTag: $0) { count += $1.count } }
        return count
    }

    public func keeping(_ wanted: TagSet) -> Tags {
        guard !present.isSubset(of: wanted) else { return self }
        return reduce(into: Tags()) { if wanted.contains(tag: $1.tag) { $0.append($1.tag, $1.value) } }
    }

    /// These tags, and those of `other` that these lack.
    public func completed(by other: Tags) -> Tags {
        Tags(packed: packed + other.keeping(TagSet.all.subtracting(present)).packed)
    }
}
