import CFFmpeg
import Glibc
import Platform

/// A part of an HLS stream that starts with an ID3 tag. FFmpeg heeds only the first part's tag, so each is read here,
/// and FFmpeg is then given the part from its start.
final class TaggedPart {
    private static let headerSize: Int = 10
    /// Titles come before pictures, so the start of a tag is enough.
    private static let tagLimit: Int = 1 << 20
    private static let bufferSize: Int = 32 << 10

    let tag: Bytes
    let connection: UnsafeMutablePointer<AVIOContext>
    /// What FFmpeg reads in place of the connection.
    private(set) var reader: UnsafeMutablePointer<AVIOContext>?

    private let libav: Libav
    private var unread: ArraySlice<UInt8>

    /// Nil for a part without a tag, which is left as it was.
    init?(_ connection: UnsafeMutablePointer<AVIOContext>, libav: Libav) {
        func read(_ count: Int) -> Bytes {
            var bytes = [UInt8](repeating: 0, count: count)
            let copied = libav.call.avio_read(connection, &bytes, Int32(count))
            return Bytes(bytes.prefix(Int(max(0, copied))))
        }
        // One byte can always be put back. No playlist and no other kind of part starts with this letter.
        let initial = read(1)
        _ = libav.call.avio_seek(connection, -Int64(initial.count), SEEK_CUR)
        guard initial == "I", let buffer = libav.call.av_malloc(Self.bufferSize) else { return nil }

        let header = read(Self.headerSize)
        let size = header.array.dropFirst(6).reduce(0) { $0 << 7 | Int($1 & 0x7F) }
        tag = header + read(min(size, Self.tagLimit))
        unread = tag.array[...]
        self.connection = connection
        self.libav = libav
        reader = libav.call.avio_alloc_context(
            buffer.assumingMemoryBound(to: UInt8.self), Int32(Self.bufferSize), 0,
            Unmanaged.passUnretained(self).toOpaque(),
            { part, buffer, count in
                part.map { Unmanaged<TaggedPart>.fromOpaque($0).takeUnretainedValue().read(into: buffer, count: count) }
                    ?? -EIO
            }, nil, nil)
    }

    deinit {
        libav.call.av_free(reader?.pointee.buffer)
        libav.call.avio_context_free(&reader)
    }

    private func read(into buffer: UnsafeMutablePointer<UInt8>?, count: Int32) -> Int32 {
        guard !unread.isEmpty else { return libav.call.avio_read_partial(connection, buffer, count) }
        let piece = unread.prefix(Int(count))
        UnsafeMutableRawBufferPointer(start: buffer, count: piece.count).copyBytes(from: piece)
        unread = unread.dropFirst(piece.count)
        return Int32(piece.count)
    }
}
