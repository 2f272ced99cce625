import FFmpeg
import Model
import Platform

/// Decodes through FFmpeg, which removes the encoder's delay, and adds exact seeks and an exact end.
final class FFmpegDecoder: Decoder {
    /// A lossy block leans on those before it, so decoding starts this many frames early.
    private static let runUp: Int = 8192

    private(set) var format: AudioFormat
    let frameCount: Int?
    var loudness: Loudness = Loudness()

    private let reopen: (() throws -> Demuxer)?
    /// Whatever follows is the encoder's padding.
    private let end: Int?
    /// The time of the first sample on the container's clock.
    private let origin: Double
    /// The frames before the first sample that FFmpeg does not remove.
    private let delay: Int
    private var packets: PacketDecoder
    private var block: [Double] = []
    /// Set while `block` has not been handed out.
    private var blockFormat: AudioFormat?
    /// Of the first frame that has not been handed out.
    private var position: Int = 0
    private var isAtEnd: Bool = false

    /// `reopen` starts a file afresh, and is nil for a stream. `isExact` says that the audio ends at `duration`.
    init(
        _ demuxer: Demuxer, duration: Double?, isExact: Bool = false, delay: Int = 0,
        reopen: (() throws -> Demuxer)? = nil
    ) throws {
        packets = try PacketDecoder(demuxer, toleratedFaults: reopen == nil ? 100 : 0)
        let first = isExact && duration == 0 ? nil : try packets.read(into: &block)
        guard let format = first?.format ?? demuxer.format else { throw MediaError.damaged("it holds no audio") }
        (self.format, self.reopen, self.delay) = (format, reopen, delay)
        (blockFormat, position, origin) = (first?.format, -delay, (first?.time ?? 0) + format.seconds(frames: delay))
        frameCount = duration.map(format.frames)
        end = isExact ? frameCount : nil
        if delay > 0 { try seek(toFrame: 0) }
    }

    var bitrate: Int { packets.bitrate }
    var demuxer: Demuxer { packets.demuxer }

    func read(into samples: inout [Double]) throws -> Bool {
        if blockFormat == nil, !isAtEnd, position < end ?? .max { try decodeBlock() }
        guard let next = blockFormat.take(), position < end ?? .max else {
            samples.removeAll(keepingCapacity: true)
            return false
        }
        let frames = min(block.count / next.channels, (end ?? .max) - position)
        swap(&samples, &block)
        samples.removeLast(samples.count - frames * next.channels)
        format = next
        position += frames
        return true
    }

    func seek(toFrame frame: Int) throws {
        let target = frame.clamped(to: 0...1 << 48)
        if target >= end ?? .max {
            (position, blockFormat, isAtEnd) = (target, nil, true)
            return
        }
        let isNear = !isAtEnd && (0...Self.runUp).contains(target - position)
        if !isNear, !jump(before: target), target < position || isAtEnd { try rewind() }
        while !isAtEnd {
            if let channels = blockFormat?.channels {
                let skipped = (target - position).clamped(to: 0...block.count / channels)
                block.removeFirst(skipped * channels)
                position += skipped
                if !block.isEmpty { return }
            }
            try decodeBlock()
        }
    }

    /// After a failed attempt the place is unknown, which counts as the end.
    private func jump(before target: Int) -> Bool {
        // Timestamps coarser than a sample would cost a lossless file its exactness, so there frames are counted.
        guard demuxer.countsFrames || !demuxer.isLossless else { return false }
        let goal = min(target, frameCount ?? target)
        for lead in [Self.runUp, 2 * format.rate, 20 * format.rate] where goal > lead {
            guard packets.seek(toSeconds: origin + format.seconds(frames: goal - lead)) else { break }
            (blockFormat, isAtEnd) = (nil, true)
            guard let landing = try? packets.read(into: &block), let time = landing.time else { continue }
            position = format.frames(seconds: time - origin)
            // A stream cannot be rewound, so there a late landing has to do.
            guard position <= target || reopen == nil else { continue }
            (blockFormat, isAtEnd) = (landing.format, false)
            return true
        }
        if reopen != nil, goal > Self.runUp { isAtEnd = true }
        return false
    }

    private func rewind() throws {
        guard let reopen else { throw Failure(.system, "Not seekable") }
        packets = try PacketDecoder(reopen(), toleratedFaults: 0)
        (position, blockFormat, isAtEnd) = (-delay, nil, false)
    }

    private func decodeBlock() throws {
        do {
            blockFormat = try packets.read(into: &block)?.format
        } catch let error as FFmpegError where reopen != nil {
            throw MediaError.damaged("\(error) at \(format.clockTime(position))")
        }
        isAtEnd = blockFormat == nil
        if isAtEnd, let end, position < end - Self.runUp {
            throw MediaError.endsEarly(at: position, of: end, format: format)
        }
    }
}
