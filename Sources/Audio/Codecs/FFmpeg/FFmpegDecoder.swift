import FFmpeg
import Model
import Platform

/// Decodes through FFmpeg, which removes the encoder's delay, and adds exact seeks and an exact end.
final class FFmpegDecoder: Decoder {
    /// How many frames before a seek's target decoding starts, since a lossy block leans on those before it.
    private static let runUp: Int = 8192
    /// How many bad packets in a row are stepped over. A stream's have to be waited for.
    private static let toleratedStreamFaults: Int = 100
    private static let toleratedFileFaults: Int = 100_000
    private static let seekableFrames: ClosedRange<Int> = 0...1 << 48

    private(set) var format: AudioFormat
    let frameCount: Int?
    var loudness: Loudness = Loudness()
    private(set) var damage: String?
    private(set) var dsd: ArraySlice<UInt8> = []

    /// Starts a file afresh. Nil for a stream.
    private let reopen: (() throws -> Demuxer)?
    /// The frame at which the encoder's padding starts, if that is known.
    private let end: Int?
    private let seeksByBytes: Bool
    /// The time of the first sample on the container's clock.
    private let originInSeconds: Double
    /// The frames before the first sample that FFmpeg does not remove.
    private let delay: Int
    private var packets: PacketDecoder
    private var block: [Double] = []
    /// The format of `block`, until it has been handed out.
    private var blockFormat: AudioFormat?
    /// The first frame that has not been handed out.
    private var position: Int = 0
    private var isAtEnd: Bool = false

    init(_ demuxer: Demuxer, length: FFmpegLength, delay: Int = 0, reopen: (() throws -> Demuxer)? = nil) throws {
        packets = try PacketDecoder(
            demuxer, toleratedFaults: reopen == nil ? Self.toleratedStreamFaults : Self.toleratedFileFaults)
        let isEmpty = length.isExact && length.seconds == 0
        let first = isEmpty ? nil : try packets.read(into: &block)
        guard let format = first?.format ?? demuxer.format else { throw MediaError.damaged("it holds no audio") }
        self.format = format
        self.reopen = reopen
        self.delay = delay
        seeksByBytes = length.seeksByBytes
        blockFormat = first?.format
        position = -delay
        originInSeconds = (first?.startInSeconds ?? 0) + format.seconds(frames: delay)
        frameCount = length.seconds.map(format.frames)
        end = length.isExact ? frameCount : nil
        if delay > 0 { try seek(toFrame: 0) }
    }

    var bitrate: Int { packets.bitrate }
    var hasDSD: Bool { packets.hasDSD }
    var demuxer: Demuxer { packets.demuxer }

    private var isFile: Bool { reopen != nil }

    func read(into samples: inout [Double]) throws -> Bool {
        let framesLeft = end.map { $0 - position } ?? .max
        if blockFormat == nil, !isAtEnd, framesLeft > 0 { try decodeBlock() }
        let nextFormat = blockFormat.take()
        guard let nextFormat, framesLeft > 0 else {
            samples.removeAll(keepingCapacity: true)
            return false
        }
        let frames = min(block.count / nextFormat.channels, framesLeft)
        // A seek may have dropped the start of the block.
        dsd = packets.dsd.suffix(block.count).prefix(frames * nextFormat.channels)
        swap(&samples, &block)
        samples.removeLast(samples.count - frames * nextFormat.channels)
        format = nextFormat
        position += frames
        return true
    }

    func seek(toFrame frame: Int) throws {
        let target = frame.clamped(to: Self.seekableFrames)
        if let end, target >= end {
            position = target
            blockFormat = nil
            isAtEnd = true
            return
        }
        let isJustAhead = !isAtEnd && (0...Self.runUp).contains(target - position)
        if !isJustAhead {
            if try jumpByBytes(to: target) { return }
            let hasJumped = jump(before: target)
            let isPastTarget = target < position || isAtEnd
            if !hasJumped, isPastTarget { try rewind() }
        }
        try skip(to: target)
    }

    /// Returns whether it has jumped, which is exact only at a constant bitrate.
    private func jumpByBytes(to target: Int) throws -> Bool {
        guard seeksByBytes, let frameCount, target > 0,
            packets.seek(toShare: Double(target) / Double(max(1, frameCount)))
        else { return false }
        position = target
        isAtEnd = false
        // The jump lands within a packet, which is no damage.
        blockFormat = try packets.read(into: &block)?.format
        _ = packets.takeFault()
        return true
    }

    /// Has the container go to a place shortly before a frame, and returns whether that worked.
    /// After a failed attempt the place is unknown, which counts as the end.
    private func jump(before target: Int) -> Bool {
        // Timestamps coarser than a sample would cost a lossless file its exactness, so there frames are counted.
        guard demuxer.hasExactTimestamps || !demuxer.isLossless else { return false }
        let goal = min(target, frameCount ?? target)
        // A container may land late, so each attempt aims further back: by the run-up, 2 seconds and 20 seconds.
        let leads = [Self.runUp, 2 * format.rate, 20 * format.rate]
        for lead in leads where goal > lead {
            let hasMoved = packets.seek(toSeconds: originInSeconds + format.seconds(frames: goal - lead))
            guard hasMoved else { break }
            blockFormat = nil
            isAtEnd = true
            let landing = try? packets.read(into: &block)
            guard let landing, let start = landing.startInSeconds else { continue }
            position = format.frames(seconds: start - originInSeconds)
            // A stream cannot be rewound, so there a late landing has to do.
            if position > target, isFile { continue }
            blockFormat = landing.format
            isAtEnd = false
            return true
        }
        let hasAttempted = goal > Self.runUp
        if isFile, hasAttempted { isAtEnd = true }
        return false
    }

    private func rewind() throws {
        guard let reopen else { throw Failure(.system, "Not seekable") }
        packets = try PacketDecoder(reopen(), toleratedFaults: Self.toleratedFileFaults)
        position = -delay
        blockFormat = nil
        isAtEnd = false
    }

    /// Decodes and drops all that comes before a frame.
    private func skip(to target: Int) throws {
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

    private func decodeBlock() throws {
        do {
            blockFormat = try packets.read(into: &block)?.format
        } catch let error as FFmpegError where isFile {
            throw MediaError.damaged("\(error) at \(format.clockTime(position))")
        }
        if let fault = packets.takeFault() { damage = damage ?? "\(fault) at \(format.clockTime(position))" }
        isAtEnd = blockFormat == nil
        if isAtEnd, damage == nil, let end, position < end - Self.runUp {
            throw MediaError.endsEarly(at: position, of: end, format: format)
        }
    }
}
