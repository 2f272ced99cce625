import Model
import Platform
import SQLite

/// A scan that at least doubles the library. It only appends to the index, and so writes each page about once.
///
/// It does without the `TagLookups`, and knows the numbers of all tag values itself. After a commit that has failed, it
/// must not be used again.
public final class BulkLoad {
    /// By the tag's raw value, and then by the value's `fingerprint`.
    private var numbers: [[Int: Int32]] = Tag.allCases.map { _ in [:] }

    /// Nil if so few songs are not worth it.
    public init?(of songCount: Int, into database: Database) throws {
        let lookups = TagLookups(database)
        let librarySize = Int(try SongRepository(database).highestID().number)
        guard try songCount > librarySize || (songCount > 0 && !lookups.areComplete()) else { return nil }
        for tag in Tag.allCases {
            try TagRepository(database).forEachValue(of: tag) { note($1, of: tag, as: $0) }
        }
        try database.writing { try lookups.drop() }
    }

    func number(of value: Span<UInt8>, tag: Tag) -> Int32? { numbers[Int(tag.rawValue)][Self.fingerprint(of: value)] }

    func note(_ value: Span<UInt8>, of tag: Tag, as number: Int32) {
        numbers[Int(tag.rawValue)][Self.fingerprint(of: value)] = number
    }

    /// It stands in for the value, which would take five times the memory. The hash has a random key, and among a
    /// million values two are alike in one scan of 37 million.
    private static func fingerprint(of value: Span<UInt8>) -> Int { Bytes.hash(of: value) }
}
