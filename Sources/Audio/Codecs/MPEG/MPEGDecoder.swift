import CMpg123
import FFmpeg
import Glibc
import Model
import Platform

/// Decodes through libmpg123, which removes the encoder's delay and padding and steps over damage.
final class MPEGDecoder: Decoder {
    /// A packet may draw on 511 bytes of those before it, which at the lowest bitrates is this many packets.
    private static let packetsDecodedBeforeSeekTarget: Int = 32
    /// Room for four packets in stereo.
    private static let bufferSize: Int = 4 * 2 * 1152
    private static let seekableFrames: ClosedRange<Int> = 0...1 << 40

    private(set) var format: AudioFormat
    let frameCount: Int?
    private(set) var bitrate: Int
    var loudness: Loudness = Loudness()
    private(set) var damage: String?

    private let handle: OpaquePointer
    private let input: InputCursor
    private let stream: MPEGStream
    private let junk: MPEGJunk
    /// How far the audio may fall short of its stated length. Encoders differ by a packet in what they count, and the
    /// decoder's own delay can cost part of another.
    private let frameCountTolerance: Int
    private var buffer: [Int16] = [Int16](repeating: 0, count: MPEGDecoder.bufferSize)
    /// The format of what libmpg123 decodes next.
    private var upcomingFormat: AudioFormat
    /// A fault that waits until the sound before it has been handed out.
    private var fault: (any Error)?
    private var position: Int = 0
    private var isAtEnd: Bool = false

    init(_ stream: MPEGStream) throws {
        let input = InputCursor(stream.source, range: stream.range)
        junk = MPEGJunk(in: stream.source, audio: stream.range, startingWith: stream.header)
        input.filter = junk.blank
        let frames = try stream.frameCount()
        frameCount = frames
        bitrate = stream.header.format.bitrate(bytes: input.length, frames: frames)
        guard let handle = mpg123_new(nil, nil) else { throw Failure(.system, "libmpg123 is out of memory") }
        self.handle = handle
        self.input = input
        format = stream.header.format
        upcomingFormat = stream.header.format
        self.stream = stream
        frameCountTolerance = 2 * stream.header.frameCount
        configure()
        // The input goes unretained, since this object keeps it for as long as the handle.
        let status = mpg123_open_handle(handle, Unmanaged.passUnretained(input).toOpaque())
        guard status == MPG123_OK.rawValue else { throw currentFault() }
        try noteFormat()
        format = upcomingFormat
    }

    deinit { mpg123_delete(handle) }

    func read(into samples: inout [Double]) throws -> Bool {
        var count = 0
        while count == 0, !isAtEnd {
            format = upcomingFormat
            count = decode()
        }
        if count == 0, let fault { throw fault }
        if damage == nil, junk.hasDamage { damage = "the MPEG audio is garbled at \(format.clockTime(position))" }
        if samples.count != count { samples = [Double](repeating: 0, count: count) }
        samples.withUnsafeMutableBufferPointer { samples in
            buffer.withUnsafeBufferPointer { buffer in
                for index in 0..<count { samples[index] = Double(buffer[index]) * 0x1p-15 }
            }
        }
        return count > 0
    }

    func seek(toFrame frame: Int) throws {
        position = frame.clamped(to: Self.seekableFrames)
        fault = nil
        isAtEnd = false
        if stream.isFarAway { try prepareJump() }
        let landing = mpg123_seek(handle, position, SEEK_SET)
        if landing < 0 { finish(with: MPG123_ERR.rawValue) }
        if let fault { throw fault }
    }

    /// Tells libmpg123 of a packet shortly before the position, so that it does not read all that lies before.
    private func prepareJump() throws {
        let packetFrames = stream.header.frameCount
        let packet = position / packetFrames - Self.packetsDecodedBeforeSeekTarget
        let count = ((frameCount ?? 0) + (stream.vbrHeader?.delayAndPadding ?? 0)) / packetFrames
        var index = [stream.audioOffset]
        if packet > 0, let offset = try stream.offset(ofPacket: packet, among: count) { index.append(offset) }
        junk.resume(at: stream.range.lowerBound + index[index.count - 1])
        mpg123_set_index(handle, &index, index.count > 1 ? packet : 1, index.count)
    }

    /// Asks for gapless 16-bit samples at the file's own rate, read through our callbacks.
    private func configure() {
        let flags = MPG123_QUIET.rawValue | MPG123_GAPLESS.rawValue | MPG123_SKIP_ID3V2.rawValue
        mpg123_param2(handle, Int32(MPG123_ADD_FLAGS.rawValue), Int(flags), 0)
        mpg123_param2(handle, Int32(MPG123_PREFRAMES.rawValue), Self.packetsDecodedBeforeSeekTarget, 0)
        let anyAmountOfJunk = -1
        mpg123_param2(handle, Int32(MPG123_RESYNC_LIMIT.rawValue), anyAmountOfJunk, 0)
        mpg123_format_none(handle)
        let anyRate = 0
        let channels = Int32(MPG123_MONO.rawValue | MPG123_STEREO.rawValue)
        mpg123_format2(handle, anyRate, channels, Int32(MPG123_ENC_SIGNED_16.rawValue))
        mpg123_replace_reader_handle(handle, readInput, seekInput, nil)
    }

    /// Fills the buffer and returns the number of samples.
    private func decode() -> Int {
        var byteCount = 0
        let status = buffer.withUnsafeMutableBytes { mpg123_read(handle, $0.baseAddress, $0.count, &byteCount) }
        let count = byteCount / MemoryLayout<Int16>.size
        position += count / format.channels
        switch status {
        case MPG123_OK.rawValue:
            noteBitrate()
        case MPG123_NEW_FORMAT.rawValue:
            do { try noteFormat() } catch { finish(with: status) }
        default:
            finish(with: status)
        }
        return count
    }

    /// Ends the song, with a fault unless this is its true end.
    private func finish(with status: Int32) {
        isAtEnd = true
        do { try checkEnd(status: status) } catch { fault = error }
    }

    private func checkEnd(status: Int32) throws {
        try input.rethrowFailure()
        let isInputUsedUp = input.position == input.length
        if let stated = stream.vbrHeader?.frameCount {
            if position >= stated - frameCountTolerance { return }
            let isCutShort = input.length < stream.vbrHeader?.byteCount ?? .max
            if isInputUsedUp, isCutShort { throw MediaError.endsEarly(at: position, of: stated, format: format) }

        }
        // Without a stated length, a last packet that is cut short is how a recording of a stream ends.
        guard status == MPG123_DONE.rawValue || isInputUsedUp else { throw currentFault() }
    }

    private func noteBitrate() {
        var info = mpg123_frameinfo2()
        let status = mpg123_info2(handle, &info)
        if status == MPG123_OK.rawValue, info.bitrate > 0 { bitrate = Int(info.bitrate) }
    }

    private func noteFormat() throws {
        var rate = 0
        var channels: Int32 = 0
        var encoding: Int32 = 0
        let status = mpg123_getformat(handle, &rate, &channels, &encoding)
        guard status == MPG123_OK.rawValue,
            let format = AudioFormat(rate: rate, sample: .int16, channels: Int(channels))
        else {
            try input.rethrowFailure()
            throw currentFault()
        }
        upcomingFormat = format
    }

    /// Damage at the current position, with libmpg123's reason if it has one.
    private func currentFault() -> MediaError {
        let damage = "the MPEG audio is garbled at \(format.clockTime(position))"
        guard mpg123_errcode(handle) != MPG123_OK.rawValue, let reason = mpg123_strerror(handle) else {
            return .damaged(damage)
        }
        return .damaged("\(damage): \(String(cString: reason))")
    }
}

/// The input that a callback's context pointer stands for.
private func cursor(_ context: UnsafeMutableRawPointer?) -> InputCursor? {
    context.map { Unmanaged<InputCursor>.fromOpaque($0).takeUnretainedValue() }
}

private func readInput(_ context: UnsafeMutableRawPointer?, _ buffer: UnsafeMutableRawPointer?, _ count: Int) -> Int {
    cursor(context)?.read(into: buffer, count: count) ?? -1
}

private func seekInput(_ context: UnsafeMutableRawPointer?, _ offset: Int, _ origin: Int32) -> Int {
    cursor(context)?.seek(by: offset, from: origin) ?? -1
}
