import CPCRE2
import Platform

/// A test of one tag value or path.
public struct TextPattern: Sendable {
    public enum Comparison: Sendable { case equals, contains, startsWith, regularExpression }

    public let comparison: Comparison
    public let folding: Folding
    /// As the client wrote it.
    public let text: Bytes
    /// With `folding` applied.
    public let needle: Bytes
    private let expression: RegularExpression?

    public init(_ comparison: Comparison, _ text: Bytes, folding: Folding) throws(RegularExpression.Failure) {
        (self.comparison, self.text) = (comparison, text)
        if comparison == .regularExpression {
            expression = try RegularExpression(text, ignoresCase: folding != .exact)
            (self.folding, needle) = (.exact, text)
        } else {
            // A needle of accents alone would otherwise match everything.
            self.folding = folding == .forgiving && folding.apply(to: text).isEmpty ? .caseless : folding
            (expression, needle) = (nil, self.folding.apply(to: text))
        }
    }

    public init(equalTo text: Bytes) {
        (comparison, folding, self.text, needle, expression) = (.equals, .exact, text, text, nil)
    }

    /// Throws when a regular expression needs more work than any sensible one does.
    public func matches(_ value: Bytes) throws(RegularExpression.Failure) -> Bool {
        let folded = folding.apply(to: value)
        switch comparison {
        case .equals: return folded == needle
        case .contains: return folded.includes(needle)
        case .startsWith: return folded.hasPrefix(needle)
        case .regularExpression: return try expression?.matches(value) ?? false
        }
    }
}

/// Sendable because PCRE2 never changes a compiled pattern, and the scratch space is behind a lock.
public final class RegularExpression: @unchecked Sendable {
    public struct Failure: Error, CustomStringConvertible {
        public let description: String
    }

    private static let stepLimit: UInt32 = 200_000
    /// For all the values of one request together.
    private static let secondsLimit: Double = 5

    private let code: OpaquePointer
    private let context: OpaquePointer? = pcre2_match_context_create_8(nil)
    private let scratch: OpaquePointer? = pcre2_match_data_create_8(1, nil)
    private let secondsSpent: Locked<Double> = Locked(0)

    init(_ pattern: Bytes, ignoresCase: Bool) throws(Failure) {
        var (error, offset): (Int32, Int) = (0, 0)
        let options = PCRE2_DOTALL | (ignoresCase ? PCRE2_CASELESS : 0)
        guard let code = pcre2_compile_8(pattern.array + [0], pattern.count, options, &error, &offset, nil) else {
            pcre2_match_context_free_8(context)
            pcre2_match_data_free_8(scratch)
            var message = [UInt8](repeating: 0, count: 256)
            let count = Int(pcre2_get_error_message_8(error, &message, 256))
            throw Failure(description: "Error in regex at offset \(offset): \(Bytes(message).first(count))")
        }
        self.code = code
        pcre2_set_match_limit_8(context, Self.stepLimit)
        pcre2_set_heap_limit_8(context, 8192)
    }

    deinit {
        pcre2_match_data_free_8(scratch)
        pcre2_match_context_free_8(context)
        pcre2_code_free_8(code)
    }

    func matches(_ value: Bytes) throws(Failure) -> Bool {
        let result: Int32 = secondsSpent.withLock { spent in
            guard spent < Self.secondsLimit else { return PCRE2_ERROR_MATCHLIMIT }
            let start = Time.monotonic
            defer { spent += Time.monotonic - start }
            return pcre2_match_8(code, value.isEmpty ? [0] : value.array, value.count, 0, 0, scratch, context)
        }
        guard result >= PCRE2_ERROR_NOMATCH else { throw Failure(description: "Regular expression is too costly") }
        return result >= 0
    }
}
