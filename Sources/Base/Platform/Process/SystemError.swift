import Glibc

/// A failed system call, with what was being attempted.
public struct SystemError: Error, CustomStringConvertible, Sendable {
    /// The value of `errno`.
    public let code: Int32
    /// The words that follow "cannot" in the message.
    public let action: String

    public init(code: Int32, action: String) {
        self.code = code
        self.action = action
    }

    public static let changedMeanwhile: SystemError = SystemError(code: EBUSY, action: "read a file that is changing")

    public var reason: String { String(cString: strerror(code)) }
    public var description: String { "cannot \(action): \(reason)" }
    public var isMissingFile: Bool { code == ENOENT || code == ENOTDIR }
    public var isExistingFile: Bool { code == EEXIST }
    public var isOutOfSpace: Bool { code == ENOSPC }
    public var isAddressInUse: Bool { code == EADDRINUSE }
    public var isUnsupportedAddress: Bool { code == EAFNOSUPPORT || code == EADDRNOTAVAIL }

    /// Runs a call that returns -1 on failure, again if a signal interrupts it.
    @discardableResult
    static func check<Result: FixedWidthInteger>(
        _ action: @autoclosure () -> String, _ call: () -> Result
    ) throws(SystemError) -> Result {
        while true {
            let result = call()
            let code = errno
            if result != -1 { return result }
            if code != EINTR { throw SystemError(code: code, action: action()) }
        }
    }

    /// Like `check`, but nil where a non-blocking descriptor is not ready.
    static func unlessBlocked<Result: FixedWidthInteger>(
        _ action: String, _ call: () -> Result
    ) throws(SystemError) -> Result? {
        while true {
            let result = call()
            if result != -1 { return result }
            if errno == EAGAIN { return nil }
            if errno != EINTR { throw SystemError(code: errno, action: action) }
        }
    }
}
