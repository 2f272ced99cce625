import FFmpeg
import Glibc
import Model
import Platform

/// What libvorbisfile and libopusfile have in common. A file or broadcast is a chain of links, one for each song.
protocol OggLibrary: AnyObject {
    /// The format of the current link. Nil if it cannot be played.
    var format: AudioFormat? { get }
    /// The comments of the current link.
    var comments: [Comment] { get }
    /// The length of the whole chain. Negative if unknown.
    var frameCount: Int { get }
    /// The bitrate since the last call, in bit/s. Not positive if unknown.
    func takeBitrate() -> Int

    /// Gives interleaved samples in Vorbis's order of channels, and none at the end.
    /// Returns the number of their link, or nil after a fault.
    func read(into samples: inout [Double]) -> Int32?
    /// Returns whether it got there.
    func seek(toFrame frame: Int) -> Bool
}

extension OggLibrary {
    /// The frames in the longest Opus packet, of 120 ms.
    static var framesPerRead: Int { 5760 }
    /// The number by which both libraries mean the current link, or all links where they sum up.
    static var defaultLink: Int32 { -1 }

    /// Splits a library's list of `KEY=value` strings. It leaves out what is too long to be text, such as pictures.
    static func split(_ items: UnsafeMutablePointer<UnsafeMutablePointer<CChar>?>?, count: Int32) -> [Comment] {
        guard let items else { return [] }
        let list = UnsafeBufferPointer(start: items, count: Int(count).clamped(to: 0...TagLimits.itemsPerTag))
        return list.compactMap { item in
            guard let item, strlen(item) <= TagLimits.textBytes else { return nil }
            return Bytes(cString: item).cut(at: "=").map { Comment(key: $0.before, value: $0.after) }
        }
    }
}

/// The seek callback of both libraries. Like `fseek`, it returns 0 or -1.
func seekOggInput(_ context: UnsafeMutableRawPointer?, _ offset: Int64, _ origin: Int32) -> Int32 {
    let position = InputContext.input(at: context)?.seek(by: Int(offset), from: origin) ?? -1
    return position < 0 ? -1 : 0
}
