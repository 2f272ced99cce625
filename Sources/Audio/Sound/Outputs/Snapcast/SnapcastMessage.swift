import JSON
import Model
import Platform

/// The messages of Snapcast's protocol, and how to write those of a server. All numbers are little-endian.
enum SnapcastMessage {
    enum Kind: Int {
        case codecHeader = 1
        case chunk, settings, time, hello
        case clientInfo = 7
    }

    /// What a client needs to know of its room.
    struct Settings: Equatable {
        var volume: Int
        let delay: TimeSpan
        /// Makes all the sound that the client holds overdue, so that it drops it.
        /// A repeated codec header would do that too, but crashes a client that plays through PulseAudio.
        let expiresSound: Bool
    }

    /// A header holds the kind, the id, the id that it answers, the times of sending and receipt, and the body's size.
    static let headerSize: Int = 26
    static let idOffset: Int = 2
    static let sentOffset: Int = 6
    static let sizeOffset: Int = 22
    /// A client plays a chunk this long after the time that it bears.
    static let bufferTime: TimeSpan = .milliseconds(2500)
    /// Takes its place to expire sound. It is longer than a card's buffer, or a client would not look at its chunks.
    private static let expiringBufferTime: TimeSpan = .milliseconds(500)

    /// `request` is the id of the hello that it answers, or zero.
    static func settings(_ settings: Settings, answering request: Int) -> Bytes {
        let (buffer, delay) = settings.expiresSound ? (expiringBufferTime, .zero) : (bufferTime, settings.delay)
        let document = JSON.object([
            ("bufferMs", .integer(buffer.milliseconds)), ("latency", .integer(-delay.milliseconds)),
            ("muted", .flag(false)), ("volume", .integer(settings.volume)),
        ])
        return message(.settings, answering: request, body: blob(document.encoded))
    }

    static func codecHeader(codec: Bytes, header: Bytes) -> Bytes {
        message(.codecHeader, body: blob(codec) + blob(header))
    }

    static func chunk(_ sound: Bytes, heardAt moment: Instant) -> Bytes {
        message(.chunk, body: time(moment.sinceStart - bufferTime) + blob(sound))
    }

    /// `sent` is by the client's clock.
    static func time(answering request: Int, sent: TimeSpan) -> Bytes {
        message(.time, answering: request, body: time(Instant.now.sinceStart - sent))
    }

    private static func message(_ kind: Kind, answering request: Int = 0, body: Bytes) -> Bytes {
        var message = Bytes()
        for field in [kind.rawValue, 0, request] { message.append(littleEndian: field, width: 2) }
        message += time(Instant.now.sinceStart) + time(.zero)
        message.append(littleEndian: body.count, width: 4)
        message += body
        return message
    }

    private static func blob(_ content: Bytes) -> Bytes {
        var blob = Bytes()
        blob.append(littleEndian: content.count, width: 4)
        blob += content
        return blob
    }

    /// Seconds, and the microseconds after them, which are never negative.
    private static func time(_ span: TimeSpan) -> Bytes {
        let seconds = span.wholeSeconds - (span < .seconds(span.wholeSeconds) ? 1 : 0)
        var bytes = Bytes()
        bytes.append(littleEndian: seconds, width: 4)
        bytes.append(littleEndian: (span - .seconds(seconds)).microseconds, width: 4)
        return bytes
    }
}
