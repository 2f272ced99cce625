import HTTP
import Model
import Platform

/// The parameters of a request, from its query and its form. A list repeats its name.
struct Parameters: Sendable {
    /// The most fields in a form.
    private static let fieldLimit: Int = 250_000

    private var values: [Bytes: [Bytes]] = [:]

    init(_ fields: [Request.Field]) { for (name, value) in fields { values[name, default: []].append(value) } }

    /// Reads the body too, which can take long.
    init(of request: Request) throws {
        guard let form = request.body?.formFields(limit: Self.fieldLimit) else {
            throw Refusal(
                .other, "The request is over max_command_list_size, or has over \(Self.fieldLimit) parameters")
        }
        self.init(request.query + form)
    }

    subscript(name: Bytes) -> Bytes? { values[name]?.first }

    func required(_ name: Bytes) throws -> Bytes { try require(self[name], name) }

    func require<Value>(_ value: Value?, _ name: Bytes) throws -> Value {
        guard let value else { throw Refusal(.missingParameter, "The parameter \(name) is missing") }
        return value
    }

    // MARK: Values. Apps send an empty text for one that they do not have, so that counts as none.

    func all(_ name: Bytes) -> [Bytes] { values[name]?.filter { !$0.isEmpty } ?? [] }

    func text(_ name: Bytes) -> Bytes? { all(name).first }

    func number(_ name: Bytes) throws -> Double? { try text(name).map { try Self.number($0, of: name) } }

    func integer(_ name: Bytes) throws -> Int? { try number(name).map(Int.init(saturating:)) }

    func integers(_ name: Bytes) throws -> [Int] {
        try all(name).map { Int(saturating: try Self.number($0, of: name)) }
    }

    func flag(_ name: Bytes) throws -> Bool? {
        switch text(name)?.lowercasedASCII {
        case nil: nil
        case "true", "1": true
        case "false", "0": false
        default: throw Refusal(.other, "The parameter \(name) must be true or false")
        }
    }

    /// The positions that a count and an offset ask for.
    func window(count: Bytes, offset: Bytes? = nil, usual: Int, limit: Int = Int(Int32.max)) throws -> Range<Int> {
        let start = max(0, try offset.flatMap(integer) ?? 0)
        return start..<start + (try integer(count) ?? usual).clamped(to: 0...limit)
    }

    private static func number(_ text: Bytes, of name: Bytes) throws -> Double {
        guard let number = text.number else { throw Refusal(.other, "The parameter \(name) must be a number") }
        return number
    }

    // MARK: Ids

    func id<Kind>(_ name: Bytes, as kind: (ItemID) -> Kind?) throws -> Kind {
        try require(ids(name, as: kind).first, name)
    }

    /// Throws if one is not of the kind.
    func ids<Kind>(_ name: Bytes, as kind: (ItemID) -> Kind?) throws -> [Kind] {
        try all(name).map { text in
            guard let id = ItemID(text).flatMap(kind) else { throw Refusal(.notFound, "Nothing has this \(name)") }
            return id
        }
    }
}
