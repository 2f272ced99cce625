import CYAJL
import Platform

/// The plain members of a small JSON object, read through YAJL.
public final class JSONObject {
    private let root: yajl_val

    /// Nil for anything but an object.
    public init?(parsing text: Bytes) {
        guard let root = text.withCString({ yajl_tree_parse($0, nil, 0) }) else { return nil }
        self.root = root
        guard root.pointee.type == yajl_t_object else { return nil }
    }

    deinit { yajl_tree_free(root) }

    public func text(_ name: Bytes) -> Bytes? { member(name, of: yajl_t_string)?.u.string.map { Bytes(cString: $0) } }

    public func number(_ name: Bytes) -> Double? {
        member(name, of: yajl_t_number)?.u.number.r.flatMap { Bytes(cString: $0).number }
    }

    private func member(_ name: Bytes, of type: yajl_type) -> yajl_val_s? {
        name.withCString { key in
            var path: [UnsafePointer<CChar>?] = [key, nil]
            return yajl_tree_get(root, &path, type)?.pointee
        }
    }
}
