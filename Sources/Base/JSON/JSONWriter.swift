import CYAJL
import Platform

/// Writes JSON piece by piece, through YAJL. In an object, a name and a value take turns.
public final class JSONWriter {
    private let generator: yajl_gen? = yajl_gen_alloc(nil)

    public init() {}

    deinit { yajl_gen_free(generator) }

    public func openObject() { yajl_gen_map_open(generator) }
    public func closeObject() { yajl_gen_map_close(generator) }
    public func openArray() { yajl_gen_array_open(generator) }
    public func closeArray() { yajl_gen_array_close(generator) }

    public func write(name: StaticString) { yajl_gen_string(generator, name.utf8Start, name.utf8CodeUnitCount) }

    /// The text must be UTF-8.
    public func write(_ text: Span<UInt8>) {
        text.withUnsafeBufferPointer { _ = yajl_gen_string(generator, $0.baseAddress, $0.count) }
    }

    public func write(_ flag: Bool) { yajl_gen_bool(generator, flag ? 1 : 0) }

    /// `number` is in decimal. The library's own spelling of numbers takes longer than all else that it does.
    public func write(number: Span<UInt8>) {
        number.withUnsafeBytes { digits in
            _ = yajl_gen_number(generator, digits.baseAddress?.assumingMemoryBound(to: CChar.self), digits.count)
        }
    }

    /// What has been written since the last call.
    public func takeOutput() -> Bytes {
        var start: UnsafePointer<UInt8>?
        var count = 0
        yajl_gen_get_buf(generator, &start, &count)
        defer { yajl_gen_clear(generator) }
        return Bytes(Array(UnsafeBufferPointer(start: start, count: count)))
    }
}
