import CZlib
import Platform

public enum Gzip {
    public struct Damage: Error, CustomStringConvertible {
        public let description: String
    }

    private static let pieceSize: Int = 256 << 10

    public static func isCompressed(_ data: Bytes) -> Bool { data.hasPrefix(Bytes([0x1F, 0x8B])) }

    /// Hands over the content piece by piece, so all that precedes a fault is delivered. Throwing stops it.
    public static func expand(_ data: Bytes, into take: (Bytes) throws -> Void) throws {
        // zlib keeps the stream's address.
        let stream = UnsafeMutablePointer<z_stream>.allocate(capacity: 1)
        defer { stream.deallocate() }
        stream.initialize(to: z_stream())
        let gzipFormat = MAX_WBITS + 16
        guard inflateInit2_(stream, gzipFormat, ZLIB_VERSION, Int32(MemoryLayout<z_stream>.size)) == Z_OK else {
            throw Damage(description: "zlib does not start")
        }
        defer { inflateEnd(stream) }
        try data.array.withUnsafeBufferPointer { input in
            stream.pointee.next_in = UnsafeMutablePointer(mutating: input.baseAddress)
            stream.pointee.avail_in = UInt32(clamping: input.count)
            var code = Z_OK
            while code == Z_OK {
                let piece = [UInt8](unsafeUninitializedCapacity: pieceSize) { output, count in
                    (stream.pointee.next_out, stream.pointee.avail_out) = (output.baseAddress, UInt32(pieceSize))
                    code = inflate(stream, Z_NO_FLUSH)
                    count = pieceSize - Int(stream.pointee.avail_out)
                }
                try take(Bytes(piece))
            }
            guard code != Z_STREAM_END else { return }
            throw Damage(description: stream.pointee.msg.map { String(cString: $0) } ?? "it ends too early")
        }
    }
}
