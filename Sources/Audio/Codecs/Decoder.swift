import Model

/// A song's samples, in order. One thread uses a decoder, and every call may block.
public protocol Decoder: AnyObject {
    /// The format of the samples that the last `read` returned, or of the song's start before any.
    var format: AudioFormat { get }
    /// The song's length. Nil if unknown.
    var frameCount: Int? { get }
    /// The bitrate of late, in kbit/s.
    var bitrate: Int { get }
    var loudness: Loudness { get }
    /// The first fault that decoding has stepped over, with its place.
    var damage: String? { get }

    /// Whether the file holds plain DSD, which `read` converts at one sample for each byte.
    var hasDSD: Bool { get }
    /// The bytes that the samples of the last `read` were made from, in their order. The oldest bit is the highest.
    var dsd: ArraySlice<UInt8> { get }

    /// Replaces `samples` with the next few thousand interleaved frames, or returns false at the end.
    /// An integer sample is divided by 2^(bits-1), which loses nothing.
    func read(into samples: inout [Double]) throws -> Bool

    /// Goes to a frame, exact to the sample. Past the end means at the end.
    func seek(toFrame frame: Int) throws

    /// The tags of what a stream or a chained Ogg file plays now, if they have changed since the last call.
    func takeStreamTags() -> Tags?
}

extension Decoder {
    public var hasDSD: Bool { false }
    public var dsd: ArraySlice<UInt8> { [] }

    public func takeStreamTags() -> Tags? { nil }
}
