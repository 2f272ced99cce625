import CPulse
import Platform

/// Passes text to a C function that takes a null pointer for its default.
func withOptionalCString<Result>(_ text: Bytes?, _ body: (UnsafePointer<CChar>?) -> Result) -> Result {
    guard let text else { return body(nil) }
    return text.withCString(body)
}

/// Helpers for `pa_operation`, libpulse's handle for a request to the server.
enum PulseOperation {
    static func isRunning(_ operation: OpaquePointer) -> Bool {
        pa_operation_get_state(operation) == PA_OPERATION_RUNNING
    }

    /// Gives up the handle, and lets the request run on.
    static func release(_ operation: OpaquePointer?) {
        if let operation { pa_operation_unref(operation) }
    }

    /// Gives up the handle, and makes sure that the request's callback is not called.
    static func cancel(_ operation: OpaquePointer?) {
        guard let operation else { return }
        if isRunning(operation) { pa_operation_cancel(operation) }
        pa_operation_unref(operation)
    }
}

/// An object that libpulse's callbacks reach through their last argument. That does not keep it alive.
protocol PulseCallbackTarget: AnyObject {}

extension PulseCallbackTarget {
    var userData: UnsafeMutableRawPointer { Unmanaged.passUnretained(self).toOpaque() }

    static func from(_ userData: UnsafeMutableRawPointer?) -> Self? {
        userData.map { Unmanaged<Self>.fromOpaque($0).takeUnretainedValue() }
    }
}

extension WakeSignal: PulseCallbackTarget {}
