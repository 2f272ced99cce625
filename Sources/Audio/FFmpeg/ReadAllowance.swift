import Glibc
import Model

/// Bounds the bytes that a decoder may take in one step. The libraries keep all that they have read until a packet is
/// complete, so input that never completes one would fill the memory.
public final class ReadAllowance {
    /// Far more than the largest packet of any format.
    private static let bytesPerPacket: Int = 16 << 20

    private var remaining: Int

    /// The first step is the opening, in which a file may be read all over, and a stream may send a picture.
    init(isForFile: Bool) { remaining = isForFile ? .max : Picture.sizeLimit }

    var isUsedUp: Bool { remaining < 0 }

    public func beginStep() { remaining = Self.bytesPerPacket }

    /// A seek may have to read all that lies before its target, but keeps none of it.
    public func beginSeek() { remaining = .max }

    func spend(_ count: Int) { remaining -= count }

    func check() throws(FFmpegError) {
        guard !isUsedUp else {
            throw .failed(code: -EINVAL, reason: "more than \(Self.bytesPerPacket >> 20) MiB in a row hold no audio")
        }
    }
}

/// An input that fails once its allowance is used up.
public final class MeteredInput: ByteInput {
    public let allowance: ReadAllowance
    private let input: any ByteInput

    public init(_ input: any ByteInput) {
        self.input = input
        allowance = ReadAllowance(isForFile: input.seekableLength != nil)
    }

    public var position: Int { input.position }
    public var seekableLength: Int? { input.seekableLength }

    public func read(into buffer: UnsafeMutableRawPointer?, count: Int) -> Int? {
        guard !allowance.isUsedUp, let copied = input.read(into: buffer, count: count) else { return nil }
        allowance.spend(copied)
        return copied
    }

    public func seek(to offset: Int) -> Bool { input.seek(to: offset) }

    public func rethrowFailure() throws {
        try input.rethrowFailure()
        try allowance.check()
    }
}
