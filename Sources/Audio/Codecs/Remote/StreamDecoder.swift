import FFmpeg
import Model
import Platform
import Text

/// Plays what can only be read from front to back, with its titles, and tunes in again when a station drops.
final class StreamDecoder: Decoder {
    /// The waits before each attempt to tune in again.
    private static let retryDelays: [TimeSpan] = [0, 0.5, 1, 2, 4, 8, 15, 30].map { TimeSpan.seconds($0 as Double) }
    /// A connection that gave this many seconds of sound has worked, so the count of attempts starts over.
    private static let provenSeconds: Double = 2
    /// How often a wait looks whether it is cancelled.
    private static let cancellationInterval: TimeSpan = .milliseconds(100)

    /// The address that the user gave, which may lead to another stream each time.
    private let url: URI
    private let network: NetworkAccess
    private var stream: RemoteStream
    private var decoder: any Decoder
    /// The tags inside the audio that FFmpeg does not follow: Ogg comments and ID3.
    private var ownTags: Tags?
    private var reportedTags: Tags = Tags()
    private var attempts: Int = 0
    /// How much sound the present connection has given.
    private var secondsHeard: Double = 0

    init(_ stream: RemoteStream, at url: URI, over network: NetworkAccess) throws {
        self.stream = stream
        self.url = url
        self.network = network
        let tag = try stream.leadingTag()
        ownTags = try tag?.tags()
        decoder = try Self.decoder(of: stream, tag: tag)
    }

    var format: AudioFormat { decoder.format }
    var frameCount: Int? { isBroadcast ? nil : decoder.frameCount }
    var bitrate: Int { decoder.bitrate }
    var loudness: Loudness { decoder.loudness }
    /// A broadcast starts in the middle of a packet, which is no news.
    var damage: String? { isBroadcast ? nil : decoder.damage }

    func takeStreamTags() -> Tags? {
        let demuxer = (decoder as? FFmpegDecoder)?.demuxer
        ownTags = decoder.takeStreamTags() ?? demuxer?.takeTimedTag().flatMap(tags(inTimedTag:)) ?? ownTags
        let inAudio = ownTags ?? demuxer?.tags(text: stream.text) ?? Tags()
        let tags = Tags(merging: [stream.icyTags, inAudio, stream.listedTags])
        stream.text.reportLegacyText(in: url)
        guard tags != reportedTags else { return nil }
        reportedTags = tags
        return tags
    }

    func read(into samples: inout [Double]) throws -> Bool {
        while true {
            do {
                let hasMore = try decoder.read(into: &samples)
                if hasMore {
                    secondsHeard += format.seconds(frames: samples.count / format.channels)
                    return true
                }
                guard isBroadcast else { return false }
            } catch {
                guard callsForTuningIn(error) else { throw network.isCancelled() ? MediaError.cancelled : error }
            }
            try tuneInAgain()
            // A live HLS playlist that now states its length is over.
            if frameCount != nil { return false }
        }
    }

    /// Does nothing in a stream without a length, which has no place but the present.
    func seek(toFrame frame: Int) throws {
        if stream.hasSize || frameCount != nil { try decoder.seek(toFrame: frame) }
    }

    /// Nil for one that holds only a timestamp.
    private func tags(inTimedTag content: Bytes) -> Tags? {
        let tags = try? ID3v2(in: ByteSource(content, text: stream.text), at: 0)?.tags()
        return tags?.isEmpty == false ? tags : nil
    }

    /// Whether this is live, and so never ends on purpose.
    private var isBroadcast: Bool { stream.isHLS ? decoder.frameCount == nil : stream.isLiveRadio }

    /// A stream that states no length may be live too, so it is tuned in again if the network failed.
    private func callsForTuningIn(_ error: any Error) -> Bool {
        let mayBeLive = !stream.hasSize && frameCount == nil
        let isOutage = (error as? FFmpegError)?.isOutage == true
        return isBroadcast || (mayBeLive && isOutage)
    }

    private static func decoder(of stream: RemoteStream, tag: ID3v2? = nil) throws -> any Decoder {
        if let kind = OggPage(stream.opening).flatMap(OggStream.Kind.init), kind == .vorbis || kind == .opus {
            return try OggDecoder(stream, isOpus: kind == .opus, text: stream.text)
        }
        let demuxer = try stream.demuxer()
        let decoder = try FFmpegDecoder(demuxer, length: FFmpegLength(seconds: demuxer.durationInSeconds))
        decoder.loudness = Loudness(comments: demuxer.comments(text: stream.text), id3: tag.map { [$0] } ?? [])
        return decoder
    }

    private func tuneInAgain() throws {
        if secondsHeard >= Self.provenSeconds { attempts = 0 }
        secondsHeard = 0
        var cause = "it keeps hanging up"
        while attempts < Self.retryDelays.count {
            try wait(for: Self.retryDelays[attempts])
            attempts += 1
            do {
                try RemoteStream.open(url, over: network) { newStream in
                    decoder = try Self.decoder(of: newStream)
                    stream = newStream
                }
                Log.info("Reconnected to \(url)")
                return
            } catch {
                cause = "\(error)"
            }
        }
        throw Failure(.system, "the stream is lost: \(cause)")
    }

    private func wait(for delay: TimeSpan) throws {
        let end = Instant.now + delay
        // Nothing signals it, so it only lets the time pass.
        let sleeper = WakeSignal()
        while !network.isCancelled() {
            if Instant.now >= end { return }
            _ = sleeper.wait(upTo: Self.cancellationInterval)
        }
        throw MediaError.cancelled
    }
}
