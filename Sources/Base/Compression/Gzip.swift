import CZlib
import Platform

/// Reads the gzip format through zlib.
public enum Gzip {
    /// Why data could not be expanded to its end.
    public struct CorruptData: Error, CustomStringConvertible {
        public let description: String
    }

    private static let signature: Bytes = Bytes([0x1F, 0x8B])
    private static let pieceSize: Int = 256 << 10
    /// The largest window. The added 16 tells zlib to expect gzip's header instead of its own.
    private static let windowBits: Int32 = MAX_WBITS + 16

    public static func isCompressed(_ data: Bytes) -> Bool { data.hasPrefix(signature) }

    /// Hands over the content piece by piece, so all that precedes a fault is delivered. Throwing stops it.
    public static func expand(_ data: Bytes, into take: (Bytes) throws -> Void) throws {
        // zlib keeps the stream's address.
        let stream = UnsafeMutablePointer<z_stream>.allocate(capacity: 1)
        defer { stream.deallocate() }
        stream.initialize(to: z_stream())
        var code = inflateInit2_(stream, windowBits, ZLIB_VERSION, Int32(MemoryLayout<z_stream>.size))
        guard code == Z_OK else { throw CorruptData(description: "zlib does not start") }
        defer { inflateEnd(stream) }

        try data.array.withUnsafeBufferPointer { input in
            stream.pointee.next_in = UnsafeMutablePointer(mutating: input.baseAddress)
            stream.pointee.avail_in = UInt32(clamping: input.count)
            while code == Z_OK {
                let piece = [UInt8](unsafeUninitializedCapacity: pieceSize) { output, count in
                    stream.pointee.next_out = output.baseAddress
                    stream.pointee.avail_out = UInt32(pieceSize)
                    code = inflate(stream, Z_NO_FLUSH)
                    count = pieceSize - Int(stream.pointee.avail_out)
                }
                try take(Bytes(piece))
            }
        }
        guard code == Z_STREAM_END else {
            throw CorruptData(description: stream.pointee.msg.map { String(cString: $0) } ?? "it ends too early")
        }
    }
}
