import Glibc

/// Bytes as a C decoder asks for them.
public protocol ByteInput: AnyObject {
    var position: Int { get }
    /// Nil if the input only goes forward.
    var seekableLength: Int? { get }

    /// The number of bytes copied, or nil after a fault, which `rethrowFailure` then reports.
    func read(into buffer: UnsafeMutableRawPointer?, count: Int) -> Int?
    func seek(to offset: Int) -> Bool
    /// An error cannot cross a C callback, so it waits here.
    func rethrowFailure() throws
}

extension ByteInput {
    /// As `lseek`: the new position, or -1.
    public func seek(by offset: Int, from origin: Int32) -> Int {
        guard let length = seekableLength else { return -1 }
        let base = origin == SEEK_SET ? 0 : origin == SEEK_CUR ? position : length
        return seek(to: base &+ offset) ? position : -1
    }
}

/// Carries an input through a C callback's context pointer. Whoever hands out the pointer keeps this object.
public final class InputContext {
    public let input: any ByteInput

    public init(_ input: any ByteInput) { self.input = input }

    public var pointer: UnsafeMutableRawPointer { Unmanaged.passUnretained(self).toOpaque() }

    public static func input(at pointer: UnsafeMutableRawPointer?) -> (any ByteInput)? {
        pointer.map { Unmanaged<InputContext>.fromOpaque($0).takeUnretainedValue().input }
    }
}
