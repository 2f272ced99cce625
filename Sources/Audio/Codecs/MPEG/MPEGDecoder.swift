import CMpg123
import FFmpeg
import Glibc
import Model
import Platform

/// Decodes through libmpg123, which removes the encoder's delay and padding and steps over a glitch of up to 1 KB.
final class MPEGDecoder: Decoder {
    /// A packet may draw on 511 bytes of those before it, which at the lowest bitrates is this many packets.
    private static let packetsDecodedBeforeSeekTarget: Int = 32

    private(set) var format: AudioFormat
    let frameCount: Int?
    private(set) var bitrate: Int
    var loudness: Loudness = Loudness()

    private let handle: OpaquePointer
    private let input: InputCursor
    /// The length that the encoder states, where `frameCount` may be an estimate.
    private let statedFrameCount: Int?
    /// Encoders differ by a packet in what they count, and the decoder's own delay can cost part of another.
    private let frameCountTolerance: Int
    private var buffer: [Int16] = [Int16](repeating: 0, count: 8 * 1152)
    private var upcomingFormat: AudioFormat
    /// A fault that waits until the sound before it has been handed out.
    private var fault: (any Error)?
    private var position: Int = 0
    private var isAtEnd: Bool = false

    init(_ stream: MPEGStream, input: InputCursor) throws {
        let frames = try stream.frameCount()
        frameCount = frames
        bitrate = stream.header.format.bitrate(bytes: input.length, frames: frames)
        guard let handle = mpg123_new(nil, nil) else { throw Failure(.system, "libmpg123 is out of memory") }
        (self.handle, self.input) = (handle, input)
        (format, upcomingFormat) = (stream.header.format, stream.header.format)
        (statedFrameCount, frameCountTolerance) = (stream.summary?.frameCount, 2 * stream.header.frameCount)

        let flags = MPG123_QUIET.rawValue | MPG123_GAPLESS.rawValue | MPG123_SKIP_ID3V2.rawValue
        mpg123_param2(handle, Int32(MPG123_ADD_FLAGS.rawValue), Int(flags), 0)
        mpg123_param2(handle, Int32(MPG123_PREFRAMES.rawValue), Self.packetsDecodedBeforeSeekTarget, 0)
        mpg123_format_none(handle)
        let channels = Int32(MPG123_MONO.rawValue | MPG123_STEREO.rawValue)
        mpg123_format2(handle, 0, channels, Int32(MPG123_ENC_SIGNED_16.rawValue))
        mpg123_replace_reader_handle(handle, readInput, seekInput, nil)
        // Unretained, since this object keeps the input for as long as the handle.
        guard mpg123_open_handle(handle, Unmanaged.passUnretained(input).toOpaque()) == MPG123_OK.rawValue else {
            throw currentFault()
        }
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
        if samples.count != count { samples = [Double](repeating: 0, count: count) }
        samples.withUnsafeMutableBufferPointer { samples in
            buffer.withUnsafeBufferPointer { buffer in
                for index in 0..<count { samples[index] = Double(buffer[index]) / 32768 }
            }
        }
        return count > 0
    }

    func seek(toFrame frame: Int) throws {
        position = frame.clamped(to: 0...1 << 40)
        (fault, isAtEnd) = (nil, false)
        if mpg123_seek(handle, position, SEEK_SET) < 0 { finish(with: MPG123_ERR.rawValue) }
        if let fault { throw fault }
    }

    /// Fills the buffer and returns the number of samples.
    private func decode() -> Int {
        var byteCount = 0
        let status = buffer.withUnsafeMutableBytes { mpg123_read(handle, $0.baseAddress, $0.count, &byteCount) }
        let count = byteCount / MemoryLayout<Int16>.size
        position += count / format.channels
        var info = mpg123_frameinfo2()
        if status == MPG123_OK.rawValue {
            if mpg123_info2(handle, &info) == MPG123_OK.rawValue, info.bitrate > 0 { bitrate = Int(info.bitrate) }
        } else if status != MPG123_NEW_FORMAT.rawValue || (try? noteFormat()) == nil {
            finish(with: status)
        }
        return count
    }

    /// Tells the song's true end from damage.
    private func finish(with status: Int32) {
        isAtEnd = true
        let isComplete = statedFrameCount.map { position >= $0 - frameCountTolerance }
        do {
            try input.rethrowFailure()
            if isComplete == true { return }
            if let statedFrameCount, input.position == input.length {
                throw MediaError.endsEarly(at: position, of: statedFrameCount, format: format)
            }
            // Without a stated length, a last packet that is cut short is how a recording of a stream ends.
            if status != MPG123_DONE.rawValue, input.position < input.length { throw currentFault() }
        } catch {
            fault = error
        }
    }

    private func noteFormat() throws {
        var (rate, channels, encoding) = (0, Int32(0), Int32(0))
        guard mpg123_getformat(handle, &rate, &channels, &encoding) == MPG123_OK.rawValue,
            let format = AudioFormat(rate: rate, sample: .int16, channels: Int(channels))
        else {
            try input.rethrowFailure()
            throw currentFault()
        }
        upcomingFormat = format
    }

    private func currentFault() -> MediaError {
        let reason =
            mpg123_errcode(handle) == MPG123_OK.rawValue ? nil : mpg123_strerror(handle).map(String.init(cString:))
        return .damaged("the MPEG audio is garbled at \(format.clockTime(position))" + (reason.map { ": \($0)" } ?? ""))
    }
}

private func cursor(_ context: UnsafeMutableRawPointer?) -> InputCursor? {
    context.map { Unmanaged<InputCursor>.fromOpaque($0).takeUnretainedValue() }
}

private func readInput(_ context: UnsafeMutableRawPointer?, _ buffer: UnsafeMutableRawPointer?, _ count: Int) -> Int {
    cursor(context)?.read(into: buffer, count: count) ?? -1
}

private func seekInput(_ context: UnsafeMutableRawPointer?, _ offset: Int, _ origin: Int32) -> Int {
    cursor(context)?.seek(by: offset, from: origin) ?? -1
}
