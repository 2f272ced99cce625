import FFmpeg
import Platform

/// Shows a part of a file to a C decoder as a whole stream, so that the decoder never meets the tags around it.
final class InputCursor: ByteInput {
    private let source: ByteSource
    private let range: Range<Int>
    private let padding: Int
    /// Gets to change the bytes that have been read at an offset of the file.
    var filter: ((inout Bytes, _ offset: Int) throws -> Void)?
    private var failure: (any Error)?
    private(set) var position: Int = 0

    /// `padding` zeros follow the range.
    init(_ source: ByteSource, range: Range<Int>, padding: Int = 0) {
        self.padding = padding
        self.source = source
        self.range = range
        source.expectSequentialReads()
    }

    var length: Int { range.count + padding }
    var seekableLength: Int? { length }

    func read(into buffer: UnsafeMutableRawPointer?, count: Int) -> Int? {
        do {
            var bytes =
                position < range.count
                ? try source.read(range.dropFirst(position), limit: count)
                : Bytes([UInt8](repeating: 0, count: max(0, min(count, length - position))))
            try filter?(&bytes, range.lowerBound + position)
            UnsafeMutableRawBufferPointer(start: buffer, count: bytes.count).copyBytes(from: bytes.array)
            position += bytes.count
            return bytes.count
        } catch {
            failure = error
            return nil
        }
    }

    func seek(to offset: Int) -> Bool {
        guard (0...length).contains(offset) else { return false }
        position = offset
        return true
    }

    func rethrowFailure() throws {
        if let error = failure.take() { throw error }
    }
}
