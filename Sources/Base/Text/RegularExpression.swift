import CPCRE2
import Platform

/// A compiled PCRE2 pattern, with bounds on the work that it may take.
/// It is Sendable because PCRE2 never changes a compiled pattern, and the scratch space is behind a lock.
public final class RegularExpression: @unchecked Sendable {
    /// A pattern that is malformed or too costly.
    public struct Failure: Error, CustomStringConvertible {
        public let description: String
    }

    /// The most steps and memory that one value may take.
    private static let stepLimit: UInt32 = 200_000
    private static let heapLimitInKiB: UInt32 = 8192
    /// The most time that all the values of one request may take together.
    private static let timeLimit: TimeSpan = .seconds(5)

    private let code: OpaquePointer
    private let context: OpaquePointer? = pcre2_match_context_create_8(nil)
    private let scratch: OpaquePointer? = pcre2_match_data_create_8(1, nil)
    /// The time that matching has taken so far. Its lock also guards `scratch`.
    private let timeSpent: Locked<TimeSpan> = Locked(.zero)

    init(_ pattern: Bytes, ignoresCase: Bool) throws(Failure) {
        var error: Int32 = 0
        var offset = 0
        let options = PCRE2_DOTALL | (ignoresCase ? PCRE2_CASELESS : 0)
        guard let code = pcre2_compile_8(pattern.array + [0], pattern.count, options, &error, &offset, nil) else {
            pcre2_match_context_free_8(context)
            pcre2_match_data_free_8(scratch)
            throw Failure(description: "Error in regex at offset \(offset): \(Self.message(for: error))")
        }
        self.code = code
        pcre2_set_match_limit_8(context, Self.stepLimit)
        pcre2_set_heap_limit_8(context, Self.heapLimitInKiB)
    }

    deinit {
        pcre2_match_data_free_8(scratch)
        pcre2_match_context_free_8(context)
        pcre2_code_free_8(code)
    }

    func matches(_ value: Bytes) throws(Failure) -> Bool {
        let result: Int32 = timeSpent.withLock { spent in
            guard spent < Self.timeLimit else { return PCRE2_ERROR_MATCHLIMIT }
            let start = Instant.now
            defer { spent += Instant.now - start }
            // PCRE2 needs an address even for an empty subject.
            let subject = value.isEmpty ? [0] : value.array
            return pcre2_match_8(code, subject, value.count, 0, 0, scratch, context)
        }
        if result == PCRE2_ERROR_NOMATCH { return false }
        guard result >= 0 else { throw Failure(description: "Regular expression is too costly") }
        return true
    }

    private static func message(for error: Int32) -> Bytes {
        let capacity = 256
        var message = [UInt8](repeating: 0, count: capacity)
        let count = Int(pcre2_get_error_message_8(error, &message, capacity))
        return Bytes(message).first(count)
    }
}
