import CSystemd
import Platform

/// The part of D-Bus's types that Nightjar speaks.
public enum BusValue: Equatable, Sendable {
    case flag(Bool)
    case int32(Int32)
    case int64(Int)
    case number(Double)
    case text(Bytes)
    case path(Bytes)
    case texts([Bytes])
    case properties([Bytes: BusValue])
    indirect case variant(BusValue)

    public var signature: String {
        switch self {
        case .flag: "b"
        case .int32: "i"
        case .int64: "x"
        case .number: "d"
        case .text: "s"
        case .path: "o"
        case .texts: "as"
        case .properties: "a{sv}"
        case .variant: "v"
        }
    }

    /// Reads a message's next argument. Nil at its end, and for containers.
    init?(readingFrom message: OpaquePointer) {
        var type: CChar = 0
        guard sd_bus_message_peek_type(message, &type, nil) > 0 else { return nil }
        func read<Value: BitwiseCopyable>(_ empty: Value) -> Value {
            var value = empty
            withUnsafeMutableBytes(of: &value) { _ = sd_bus_message_read_basic(message, type, $0.baseAddress) }
            return value
        }
        func readText() -> Bytes { read(UnsafePointer<CChar>?.none).map(Bytes.init(cString:)) ?? "" }
        switch Unicode.Scalar(UInt8(truncatingIfNeeded: type)) {
        case "b": self = .flag(read(Int32(0)) != 0)
        case "i": self = .int32(read(0))
        case "x": self = .int64(Int(clamping: read(Int64(0))))
        case "d": self = .number(read(0))
        case "s": self = .text(readText())
        case "o": self = .path(readText())
        default: return nil
        }
    }

    func append(to message: OpaquePointer) {
        func write(_ value: some BitwiseCopyable) {
            withUnsafeBytes(of: value) {
                _ = sd_bus_message_append_basic(message, signature.utf8CString[0], $0.baseAddress)
            }
        }
        func container(_ type: String, of contents: String, _ fill: () -> Void) {
            sd_bus_message_open_container(message, type.utf8CString[0], contents)
            fill()
            sd_bus_message_close_container(message)
        }
        switch self {
        case .flag(let flag): write(Int32(flag ? 1 : 0))
        case .int32(let number): write(number)
        case .int64(let number): write(Int64(number))
        case .number(let number): write(number)
        case .text(let text), .path(let text):
            text.fitForBus.withCString { _ = sd_bus_message_append_basic(message, signature.utf8CString[0], $0) }
        case .texts(let texts): container("a", of: "s") { for text in texts { Self.text(text).append(to: message) } }
        case .variant(let inner): container("v", of: inner.signature) { inner.append(to: message) }
        case .properties(let properties):
            container("a", of: "{sv}") {
                for (name, value) in properties.sorted(by: { $0.key < $1.key }) {
                    container("e", of: "sv") {
                        for part in [Self.text(name), .variant(value)] { part.append(to: message) }
                    }
                }
            }
        }
    }
}

extension Bytes {
    /// sd-bus refuses broken UTF-8 and Unicode's noncharacters.
    var fitForBus: String {
        String(text.unicodeScalars.filter { $0.value & 0xFFFE != 0xFFFE && !(0xFDD0...0xFDEF).contains($0.value) })
    }
}
