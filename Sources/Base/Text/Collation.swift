import CICU
import Platform

/// Dictionary order, in which MPD lists folders and songs.
public enum Collation {
    // ICU lets any number of threads share a collator that nobody changes.
    nonisolated(unsafe) private static let collator: OpaquePointer? = icu_open_collator()
    /// How many bytes of a name's hash follow its key in the key of a path.
    private static let hashWidth: Int = 4

    /// The sort key of a text. Keys compare as bytes the way their texts collate. A key ends in its only zero byte.
    public static func key(for text: Bytes) -> Bytes {
        guard let collator else { return text + Bytes([0]) }
        let units = text.isASCII ? text.array.map(UInt16.init) : Array(text.text.utf16)
        // This guess is mostly enough. If it is not, ICU says how much it needs.
        var capacity = 2 * units.count + 16
        while true {
            var key = [UInt8](repeating: 0, count: capacity)
            let count = Int(
                icu_sort_key(collator, units, Int32(clamping: units.count), &key, Int32(clamping: capacity)))
            if count <= capacity {
                key.removeLast(capacity - count)
                return Bytes(key)
            }
            capacity = count
        }
    }

    /// The sort key of a path, which puts a folder straight before its contents.
    /// A hash of each name's own bytes keeps NFC and NFD twins apart.
    /// `CD2` comes before `CD10`; other numbers keep the order that MPD gives them.
    public static func key(forPath path: Bytes) -> Bytes {
        guard !path.isEmpty else { return Bytes() }
        return path.pieces(between: "/").reduce(into: Bytes()) { result, name in
            let namesADisc = name.offsetOfDiscNumbering != nil
            result += key(for: namesADisc ? name.withPaddedNumbers : name)
            result.append(littleEndian: StableHash(of: name).value, width: hashWidth)
        }
    }
}
