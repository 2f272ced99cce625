import Glibc

/// Bytes as a C decoder asks for them.
public protocol ByteInput: AnyObject {
    var position: Int { get }
    /// The number of bytes, or nil if the input only goes forward.
    var seekableLength: Int? { get }

    /// The number of bytes copied, or nil after a fault, which `rethrowFailure` then reports.
    func read(into buffer: UnsafeMutableRawPointer?, count: Int) -> Int?
    /// Returns whether it got there.
    func seek(to offset: Int) -> Bool
    /// Throws the error of a failed `read`, which had to wait because it cannot cross a C callback.
    func rethrowFailure() throws
}

extension ByteInput {
    /// Seeks as `lseek` does, and returns the new position or -1.
    public func seek(by offset: Int, from origin: Int32) -> Int {
        guard let length = seekableLength else { return -1 }
        let base =
            switch origin {
            case SEEK_SET: 0
            case SEEK_CUR: position
            default: length
            }
        let hasArrived = seek(to: base &+ offset)
        return hasArrived ? position : -1
    }
}
