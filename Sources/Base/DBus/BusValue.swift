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

    /// The type in D-Bus's notation.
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

    /// Reads a message's next argument. Nil at its end, and for containers other than variants.
    init?(readingFrom message: OpaquePointer) {
        var type: CChar = 0
        let hasArgument = sd_bus_message_peek_type(message, &type, nil) > 0
        guard hasArgument else { return nil }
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
        case "v":
            guard sd_bus_message_enter_container(message, type, nil) > 0, let inner = BusValue(readingFrom: message)
            else { return nil }
            sd_bus_message_exit_container(message)
            self = .variant(inner)
        default: return nil
        }
    }

    /// Adds this value to a message as its next argument.
    func append(to message: OpaquePointer) {
        func appendBasic(at address: UnsafeRawPointer?) {
            sd_bus_message_append_basic(message, signature.utf8CString[0], address)
        }
        func appendNumber(_ number: some BitwiseCopyable) {
            withUnsafeBytes(of: number) { appendBasic(at: $0.baseAddress) }
        }
        switch self {
        case .flag(let flag): appendNumber(Int32(flag ? 1 : 0))
        case .int32(let number): appendNumber(number)
        case .int64(let number): appendNumber(Int64(number))
        case .number(let number): appendNumber(number)
        case .text(let text), .path(let text): text.fitForBus.withCString { appendBasic(at: $0) }
        case .texts(let texts):
            Container.array.append(to: message, holding: "s") {
                for text in texts { Self.text(text).append(to: message) }
            }
        case .variant(let inner):
            Container.variant.append(to: message, holding: inner.signature) { inner.append(to: message) }
        case .properties(let properties): Self.append(properties, to: message)
        }
    }

    private static func append(_ properties: [Bytes: BusValue], to message: OpaquePointer) {
        Container.array.append(to: message, holding: "{sv}") {
            for (name, value) in properties.sorted(by: { $0.key < $1.key }) {
                Container.dictionaryEntry.append(to: message, holding: "sv") {
                    Self.text(name).append(to: message)
                    Self.variant(value).append(to: message)
                }
            }
        }
    }
}

/// A value that holds others, with sd-bus's letter for it.
private enum Container: String {
    case array = "a"
    case variant = "v"
    case dictionaryEntry = "e"

    func append(to message: OpaquePointer, holding signature: String, _ appendContents: () -> Void) {
        sd_bus_message_open_container(message, rawValue.utf8CString[0], signature)
        appendContents()
        sd_bus_message_close_container(message)
    }
}

extension Bytes {
    /// The text without what sd-bus refuses: broken UTF-8 and Unicode's noncharacters.
    var fitForBus: String { String(text.unicodeScalars.filter { !$0.properties.isNoncharacterCodePoint }) }
}
