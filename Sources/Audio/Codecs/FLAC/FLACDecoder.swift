import CXiph
import Model
import Platform

/// Decodes through libFLAC, which calls back for bytes and with each block of samples.
final class FLACDecoder: Decoder {
    /// FLAC counts frames in 36 bits.
    private static let frameLimit: Int = 1 << 36
    /// How much of a file's end is decoded to find a length that it does not state. It holds several blocks.
    private static let tailSize: Int = 256 << 10

    private(set) var format: AudioFormat
    private(set) var frameCount: Int?
    private(set) var bitrate: Int = 0
    var loudness: Loudness = Loudness()
    private(set) var damage: String?

    private let handle: UnsafeMutablePointer<FLAC__StreamDecoder>
    private let input: InputCursor
    /// The block that libFLAC delivered last. Its storage goes back and forth between here and the caller.
    private var block: [Double] = []
    /// The format of `block`, from its delivery until `read` hands it out.
    private var blockFormat: AudioFormat?
    /// WAV's channel mask, if the tags have one.
    private var speakerMask: Int = 0
    /// The frame at which the block that was delivered last ends.
    private var endOfBlock: Int?
    /// What libFLAC has reported since the last block.
    private var fault: String?
    private var position: Int = 0
    private var isAtEnd: Bool = false

    /// `fallback` is the length for a stream that states none.
    init(_ stream: FLACStream, input: InputCursor, isInOgg: Bool = false, frameCount fallback: Int? = nil) throws {
        guard let handle = FLAC__stream_decoder_new() else { throw Failure(.system, "libFLAC is out of memory") }
        self.handle = handle
        self.input = input
        format = stream.format
        frameCount = stream.frameCount ?? fallback
        let isConnected = connectCallbacks(isInOgg: isInOgg)
        let hasReadMetadata = isConnected && FLAC__stream_decoder_process_until_end_of_metadata(handle) != 0
        guard hasReadMetadata else {
            try input.rethrowFailure()
            throw MediaError.damaged("libFLAC cannot read its metadata")
        }
        if frameCount == nil, !isInOgg { try findLength() }
        // A fault in a block that playback does not need is no damage to the song.
        fault = nil
        if let frameCount { bitrate = format.bitrate(bytes: input.length - (bytePosition ?? 0), frames: frameCount) }
    }

    deinit { FLAC__stream_decoder_delete(handle) }

    /// Takes what the tags say of the level and of the speakers.
    func follow(_ comments: [Comment], id3: [ID3v2] = []) {
        loudness = Loudness(comments: comments, id3: id3)
        let mask = comments.first { $0.key.lowercasedASCII == "waveformatextensible_channel_mask" }?.value
            .lowercasedASCII
        speakerMask = mask?.removing(prefix: "0x").flatMap { Int($0.text, radix: 16) } ?? 0
        format.channels = SpeakerPlacement(mask: speakerMask, channels: format.channels)?.channels ?? format.channels
    }

    func read(into samples: inout [Double]) throws -> Bool {
        if blockFormat == nil, !isAtEnd { try decodeBlock() }
        guard let next = blockFormat.take() else {
            samples.removeAll(keepingCapacity: true)
            return false
        }
        swap(&samples, &block)
        format = next
        if let placement = SpeakerPlacement(mask: speakerMask, channels: next.channels) {
            placement.apply(to: &samples)
            format.channels = placement.channels
        }
        position = endOfBlock ?? position
        return true
    }

    func seek(toFrame frame: Int) throws {
        position = max(0, frame)
        blockFormat = nil
        isAtEnd = position >= (frameCount ?? Self.frameLimit)
        if isAtEnd { return }
        // The states after this one are all faults, which only a flush ends.
        let hasFailed = state.rawValue > FLAC__STREAM_DECODER_END_OF_STREAM.rawValue
        if hasFailed { FLAC__stream_decoder_flush(handle) }
        let hasArrived = FLAC__stream_decoder_seek_absolute(handle, UInt64(position)) != 0
        // The search lands in the middle of blocks, which looks like damage.
        fault = nil
        if hasArrived { return }
        try input.rethrowFailure()
        // The target lies in a damaged block or past the end, which only decoding up to it can tell.
        let target = position
        try rewind()
        repeat {
            blockFormat = nil
            try decodeBlock()
            position = endOfBlock ?? 0
        } while !isAtEnd && position <= target
    }

    /// Decodes the last blocks, which state their places. An encoder that wrote to a pipe could not state the length.
    private func findLength() throws {
        _ = input.seek(to: max(bytePosition ?? 0, input.length - Self.tailSize))
        FLAC__stream_decoder_flush(handle)
        FLAC__stream_decoder_process_until_end_of_stream(handle)
        try input.rethrowFailure()
        frameCount = endOfBlock
        try rewind()
    }

    private func rewind() throws {
        FLAC__stream_decoder_reset(handle)
        FLAC__stream_decoder_process_until_end_of_metadata(handle)
        try input.rethrowFailure()
        blockFormat = nil
        endOfBlock = nil
        position = 0
    }

    /// Decodes until there is a block or the song is over.
    private func decodeBlock() throws {
        let start = bytePosition
        while blockFormat == nil, !isAtEnd { try decodeStep() }
        if let blockFormat, let start, let end = bytePosition {
            bitrate = format.bitrate(bytes: end - start, frames: block.count / blockFormat.channels)
        }
    }

    private func decodeStep() throws {
        let succeeded = FLAC__stream_decoder_process_single(handle) != 0
        try input.rethrowFailure()
        let hasBlock = blockFormat != nil
        // Whatever follows the last sample is none of the song's.
        if !hasBlock, let frameCount, position >= frameCount {
            isAtEnd = true
            return
        }
        let hasRunOut = !hasBlock && state == FLAC__STREAM_DECODER_END_OF_STREAM
        if hasRunOut, let frameCount { throw MediaError.endsEarly(at: position, of: frameCount, format: format) }
        if !succeeded, !hasRunOut {
            noteFault("a FLAC block breaks off")
            // After this, libFLAC looks for the next block in what it has not read yet.
            FLAC__stream_decoder_flush(handle)
        }
        if let cause = fault.take() { damage = damage ?? "\(cause) at \(format.clockTime(position))" }
        isAtEnd = hasRunOut
    }

    private var state: FLAC__StreamDecoderState { FLAC__stream_decoder_get_state(handle) }

    /// How far into the input libFLAC has decoded. It cannot tell in Ogg.
    private var bytePosition: Int? {
        var offset: UInt64 = 0
        let isKnown = FLAC__stream_decoder_get_decode_position(handle, &offset) != 0
        return isKnown ? Int(exactly: offset) : nil
    }

    /// Interleaves a block that libFLAC delivers. Returns false for a format that cannot be played.
    private func accept(_ header: FLAC__FrameHeader, channels: UnsafePointer<UnsafePointer<Int32>?>) -> Bool {
        let frames = Int(header.blocksize)
        let channelCount = Int(header.channels)
        let bits = Int(header.bits_per_sample)
        guard (1...32).contains(bits),
            let format = AudioFormat(
                rate: Int(header.sample_rate), sample: SampleFormat(bits: bits), channels: channelCount)
        else { return false }
        if block.count != frames * channelCount { block = [Double](repeating: 0, count: frames * channelCount) }
        let scale = 1 / Double(1 << (bits - 1))
        block.withUnsafeMutableBufferPointer { block in
            for channel in 0..<channelCount {
                guard let samples = channels[channel] else { continue }
                for frame in 0..<frames { block[frame * channelCount + channel] = Double(samples[frame]) * scale }
            }
        }
        blockFormat = format
        endOfBlock = Int(clamping: header.number.sample_number).clamped(to: 0...Self.frameLimit) + frames
        return true
    }

    /// Hands libFLAC its callbacks. It holds this object unretained, which is safe because this object owns the handle.
    private func connectCallbacks(isInOgg: Bool) -> Bool {
        let read: FLAC__StreamDecoderReadCallback = { _, buffer, count, context in
            guard let count, let got = owner(context)?.input.read(into: buffer, count: count.pointee) else {
                return FLAC__STREAM_DECODER_READ_STATUS_ABORT
            }
            count.pointee = got
            return got > 0 ? FLAC__STREAM_DECODER_READ_STATUS_CONTINUE : FLAC__STREAM_DECODER_READ_STATUS_END_OF_STREAM
        }
        let seek: FLAC__StreamDecoderSeekCallback = { _, offset, context in
            let hasArrived = owner(context)?.input.seek(to: Int(clamping: offset)) == true
            return hasArrived ? FLAC__STREAM_DECODER_SEEK_STATUS_OK : FLAC__STREAM_DECODER_SEEK_STATUS_ERROR
        }
        let tell: FLAC__StreamDecoderTellCallback = { _, offset, context in
            offset?.pointee = UInt64(owner(context)?.input.position ?? 0)
            return FLAC__STREAM_DECODER_TELL_STATUS_OK
        }
        let length: FLAC__StreamDecoderLengthCallback = { _, length, context in
            length?.pointee = UInt64(owner(context)?.input.length ?? 0)
            return FLAC__STREAM_DECODER_LENGTH_STATUS_OK
        }
        let isAtEnd: FLAC__StreamDecoderEofCallback = { _, context in
            guard let input = owner(context)?.input else { return 1 }
            return input.position < input.length ? 0 : 1
        }
        let write: FLAC__StreamDecoderWriteCallback = { _, frame, channels, context in
            guard let frame, let channels else { return FLAC__STREAM_DECODER_WRITE_STATUS_ABORT }
            let isAccepted = owner(context)?.accept(frame.pointee.header, channels: channels) == true
            return isAccepted ? FLAC__STREAM_DECODER_WRITE_STATUS_CONTINUE : FLAC__STREAM_DECODER_WRITE_STATUS_ABORT
        }
        let fail: FLAC__StreamDecoderErrorCallback = { _, status, context in
            let isChecksum = status == FLAC__STREAM_DECODER_ERROR_STATUS_FRAME_CRC_MISMATCH
            owner(context)?.noteFault(isChecksum ? "a FLAC block fails its checksum" : "a FLAC block is garbled")
        }
        let context = Unmanaged.passUnretained(self).toOpaque()
        let connect = isInOgg ? FLAC__stream_decoder_init_ogg_stream : FLAC__stream_decoder_init_stream
        return connect(handle, read, seek, tell, length, isAtEnd, write, nil, fail, context)
            == FLAC__STREAM_DECODER_INIT_STATUS_OK
    }

    private func noteFault(_ cause: String) { fault = fault ?? cause }
}

/// The decoder that a callback's context pointer stands for.
private func owner(_ context: UnsafeMutableRawPointer?) -> FLACDecoder? {
    context.map { Unmanaged<FLACDecoder>.fromOpaque($0).takeUnretainedValue() }
}
