import CJansson
import Glibc
import Platform

/// A value that Jansson writes as JSON.
public indirect enum JSON: Sendable {
    case text(Bytes)
    case integer(Int)
    case array([JSON])
    /// Members without a value are left out.
    case object([(String, JSON?)])

    /// A text that is not UTF-8 is left out.
    public var encoded: Bytes {
        let value = makeValue()
        defer { json_decref(value) }
        guard let text = json_dumps(value, Int(JSON_COMPACT | JSON_ENCODE_ANY)) else { return Bytes() }
        defer { free(text) }
        return Bytes(cString: text)
    }

    private func makeValue() -> UnsafeMutablePointer<json_t>? {
        switch self {
        case .text(let text):
            return text.withCString { json_string($0) }
        case .integer(let number):
            return json_integer(json_int_t(number))
        case .array(let items):
            let array = json_array()
            for item in items { json_array_append_new(array, item.makeValue()) }
            return array
        case .object(let members):
            let object = json_object()
            for case (let name, let value?) in members { json_object_set_new(object, name, value.makeValue()) }
            return object
        }
    }
}
