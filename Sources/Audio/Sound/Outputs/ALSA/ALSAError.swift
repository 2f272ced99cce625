import CALSA

/// A failed call of libasound, with what was being attempted.
struct ALSAError: Error, CustomStringConvertible {
    let code: Int32
    let action: String

    var description: String { "cannot \(action): \(String(cString: snd_strerror(code)))" }

    static func check(_ action: @autoclosure () -> String, _ status: Int32) throws(ALSAError) {
        if status < 0 { throw ALSAError(code: status, action: action()) }
    }
}
