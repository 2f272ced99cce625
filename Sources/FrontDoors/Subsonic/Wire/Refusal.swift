import Model
import Platform

/// A failure, as the protocol tells of it.
struct Refusal: Error {
    /// The protocol's numbers.
    enum Code: Int {
        case other = 0
        case missingParameter = 10
        case wrongPassword = 40
        case conflictingLogins = 43
        case wrongKey = 44
        case notAuthorized = 50
        case notFound = 70
    }

    let code: Code
    let message: String

    init(_ code: Code, _ message: String) {
        self.code = code
        self.message = message
    }

    /// The cause of a fault of the machine can name paths on its disks, so that goes only to the log.
    init(for error: any Error) {
        switch error {
        case let refusal as Refusal:
            self = refusal
        case let failure as Failure:
            self.init(
                failure.kind == .missing ? .notFound : failure.kind == .permission ? .notAuthorized : .other,
                failure.description)
        case is Unresponsive:
            self.init(.other, "The music's disk does not respond")
        case is CancellationError:
            self.init(.other, "\(error)")
        default:
            Log.warnOnce("cannot answer an app: \(error)")
            self.init(.other, (error as? SystemError)?.reason ?? "The server cannot do that; its log says why")
        }
    }
}
