import Model
import Platform

/// The stored form of a song's attributes, in the column `songs.facts`.
///
/// The numbers are the times of modification and addition, the duration in milliseconds, the packed format, and the
/// range's start and end in microseconds. The last two are left out where the range is the whole file.
/// Each takes five bytes, little-endian, and is stored plus one so that zero can mean "unknown".
extension SongAttributes {
    @inlinable static var bytesPerNumber: Int { 5 }
    private static let largestNumber: Int = (1 << (8 * bytesPerNumber)) - 2

    var packed: Bytes {
        var numbers = [modified, added, duration?.milliseconds, format?.packed]
        if range != .whole { numbers += [range.start.microseconds, range.end?.microseconds] }
        var packed = Bytes()
        for number in numbers {
            let stored = number.map { $0.clamped(to: 0...Self.largestNumber) + 1 } ?? 0
            packed.append(littleEndian: stored, width: Self.bytesPerNumber)
        }
        return packed
    }

    @inlinable init(packed: Span<UInt8>) {
        func number(_ index: Int) -> Int? {
            let start = index * Self.bytesPerNumber
            guard start + Self.bytesPerNumber <= packed.count else { return nil }
            var stored = 0
            for byte in 0..<Self.bytesPerNumber { stored |= Int(packed[start + byte]) << (8 * byte) }
            return stored == 0 ? nil : stored - 1
        }
        self.init(
            modified: number(0),
            added: number(1),
            duration: number(2).map(TimeSpan.milliseconds),
            format: number(3).flatMap(AudioFormat.init),
            range: TimeRange(start: .microseconds(number(4) ?? 0), end: number(5).map(TimeSpan.microseconds)))
    }
}
