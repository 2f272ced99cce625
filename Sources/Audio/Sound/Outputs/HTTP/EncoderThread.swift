import Model
import Platform

/// The thread that encodes one unbroken stream out of songs, pauses and seeks, for as long as anyone listens.
final class EncoderThread {
    /// How far ahead listeners are kept with silence, and so how often the thread wakes during a pause.
    private static let silenceLead: TimeSpan = .milliseconds(200)

    private let source: StreamSource
    private let server: StreamServer
    private let stopwatch: Stopwatch = Stopwatch()

    /// Nil between two streams.
    private var encoder: (any StreamEncoder)?
    /// The number of the audience that `encoder` works for.
    private var audience: Int = 0
    /// When listeners have played all that they were sent, by the stopwatch.
    private var end: Double = 0
    private var isFillingPause: Bool = false

    init(source: StreamSource, server: StreamServer) {
        self.source = source
        self.server = server
    }

    func run() {
        while let work = source.takeWork() {
            if work.audience != audience { encoder = nil }
            audience = work.audience
            guard let format = work.format else {
                source.wakeSignal.wait()
                continue
            }
            do {
                try encode(work, in: format)
            } catch {
                Log.warnOnce("the output \"\(source.name)\" cannot serve its listeners: \(error)")
                endStream()
            }
            source.wakeSignal.wait(upTo: Self.silenceLead)
        }
    }

    private func encode(_ work: StreamSource.Work, in format: AudioFormat) throws {
        let encoder = try encoder ?? beginStream(in: format)
        var piece = try encoder.encode(soundOrSilence(work.samples, in: format))
        if work.isLast { piece += try encoder.finish() }
        if !piece.isEmpty { tellServer { [piece] server in server.send(piece, titleBlock: work.titleBlock) } }
        if work.isLast { endStream() }
    }

    private func beginStream(in format: AudioFormat) throws -> any StreamEncoder {
        let encoder = try source.encoding.makeEncoder(for: format)
        self.encoder = encoder
        end = stopwatch.seconds
        isFillingPause = false
        tellServer { [header = encoder.header] server in server.beginStream(header: header) }
        return encoder
    }

    private func endStream() {
        encoder = nil
        tellServer { $0.endStream() }
    }

    /// Returns what to encode next. Players give up on a stream that sends nothing, so a pause is filled with silence.
    private func soundOrSilence(_ samples: [UInt8], in format: AudioFormat) -> [UInt8] {
        let now = stopwatch.seconds
        let isOverdue = now > end + StreamSource.graceTime.seconds
        isFillingPause = samples.isEmpty && (isFillingPause || isOverdue)
        guard isFillingPause else {
            if !samples.isEmpty { end = max(end, now) + format.seconds(frames: samples.count / format.frameBytes) }
            return samples
        }
        end = max(end, now - StreamSource.longestBacklog.seconds)
        let frames = format.frames(seconds: max(0, now + Self.silenceLead.seconds - end))
        end += format.seconds(frames: frames)
        return [UInt8](repeating: 0, count: frames * format.frameBytes)
    }

    /// Calls the server on the loop, unless this stream's listeners have all left by then.
    private func tellServer(_ call: @escaping @Loop (StreamServer) -> Void) {
        Loop.spawn { [source, server, audience] in
            if source.isListening(audience: audience) { call(server) }
        }
    }
}
