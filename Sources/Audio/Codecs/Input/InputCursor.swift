import FFmpeg
import Platform

/// Shows a part of a file to a C decoder as a whole stream, so that the decoder never meets the tags around it.
final class InputCursor: ByteInput {
    private let source: ByteSource
    private let range: Range<Int>
    private var failure: (any Error)?
    private(set) var position: Int = 0

    init(_ source: ByteSource, range: Range<Int>) {
        self.source = source
        self.range = range
        source.expectSequentialReads()
    }

    var length: Int { range.count }
    var seekableLength: Int? { length }

    func read(into buffer: UnsafeMutableRawPointer?, count: Int) -> Int? {
        do {
            let bytes = try source.read(range.dropFirst(position), limit: count)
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
