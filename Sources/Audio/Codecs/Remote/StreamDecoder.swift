import FFmpeg
import Model
import Platform

/// Plays what can only be read from front to back, with its titles, and tunes in again when a station drops.
final class StreamDecoder: Decoder {
    /// The waits, in seconds, before each attempt to tune in again.
    private static let retryDelays: [Double] = [0, 0.5, 1, 2, 4, 8, 15, 30]
    /// A connection that gave this many seconds of sound has worked, so the count of attempts starts over.
    private static let provenSeconds: Double = 2

    private let url: Bytes
    private let network: Network
    private var stream: RemoteStream
    private var decoder: any Decoder
    private var ownTags: Tags = Tags()
    private var reportedTags: Tags = Tags()
    private var attempts: Int = 0
    private var secondsHeard: Double = 0

    init(_ stream: RemoteStream, at url: Bytes, over network: Network) throws {
        (self.stream, self.url, self.network) = (stream, url, network)
        decoder = try Self.decoder(of: stream)
    }

    var format: AudioFormat { decoder.format }
    var frameCount: Int? { isBroadcast ? nil : decoder.frameCount }
    var bitrate: Int { decoder.bitrate }
    var loudness: Loudness { decoder.loudness }

    func takeStreamTags() -> Tags? {
        ownTags = decoder.takeStreamTags() ?? (decoder as? FFmpegDecoder)?.demuxer.tags ?? ownTags
        let tags = Tags(merging: [stream.icyTags, ownTags])
        guard tags != reportedTags else { return nil }
        reportedTags = tags
        return tags
    }

    func read(into samples: inout [Double]) throws -> Bool {
        while true {
            do {
                if try decoder.read(into: &samples) {
                    secondsHeard += format.seconds(frames: samples.count / format.channels)
                    return true
                }
                guard isBroadcast else { return false }
            } catch {
                guard isBroadcast || (!stream.hasSize && frameCount == nil && (error as? FFmpegError)?.isOutage == true)
                else { throw network.isCancelled() ? MediaError.cancelled : error }
            }
            try tuneInAgain()
            // A live HLS playlist that now states its length is over.
            if frameCount != nil { return false }
        }
    }

    /// A broadcast has no place but the present.
    func seek(toFrame frame: Int) throws {
        if stream.hasSize || frameCount != nil { try decoder.seek(toFrame: frame) }
    }

    private var isBroadcast: Bool { stream.isHLS ? decoder.frameCount == nil : stream.isStation }

    private static func decoder(of stream: RemoteStream) throws -> any Decoder {
        if let kind = OggStream.Kind(firstPage: stream.opening), kind != .flac {
            return try OggDecoder(stream, isOpus: kind == .opus)
        }
        let demuxer = try stream.demuxer()
        let decoder = try FFmpegDecoder(demuxer, duration: demuxer.duration)
        decoder.loudness = Loudness(comments: demuxer.comments)
        return decoder
    }

    private func tuneInAgain() throws {
        if secondsHeard >= Self.provenSeconds { attempts = 0 }
        secondsHeard = 0
        var cause = "it keeps hanging up"
        while attempts < Self.retryDelays.count {
            try wait(seconds: Self.retryDelays[attempts])
            attempts += 1
            do {
                (stream, decoder) = try RemoteStream.open(url, over: network) { ($0, try Self.decoder(of: $0)) }
                return Log.info("Reconnected to \(url.withoutCredentials)")
            } catch {
                cause = "\(error)"
            }
        }
        throw Failure(.system, "the stream is lost: \(cause)")
    }

    private func wait(seconds: Double) throws {
        let (end, clock) = (Time.monotonic + seconds, WakeSignal())
        while !network.isCancelled() {
            if Time.monotonic >= end { return }
            _ = clock.wait(seconds: 0.1)
        }
        throw MediaError.cancelled
    }
}
