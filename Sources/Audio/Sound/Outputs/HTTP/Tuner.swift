import Model
import Platform

/// One connection to a `Station`.
@Loop final class Tuner {
    enum Input {
        case nothing, hangUp, malformed
        case request(method: Bytes, wantsTitles: Bool)
    }

    private static let requestLimit: Int = 16 << 10
    /// How long a piece may wait for room in the socket.
    private static let lagSeconds: Double = 5

    let socket: Descriptor
    var deadline: Loop.Timer?
    var isLeaving: Bool = false

    private var received: Bytes = Bytes()
    private var hasAsked: Bool = false
    /// Slices share their storage with those of the other listeners.
    private var owed: [(bytes: ArraySlice<UInt8>, since: Double)] = []
    /// Nil for a listener that wants no titles.
    private var bytesUntilTitle: Int?
    private var lastTitle: Bytes = ICY.unchanged

    init(socket: Descriptor) { self.socket = socket }

    func receive() -> Input {
        var hasEnded = false
        do {
            while !hasEnded, received.count <= Self.requestLimit,
                let count = try socket.receive(into: &received, limit: 4096)
            {
                hasEnded = count == 0
            }
        } catch {
            return .hangUp
        }
        let isTooLong = received.count > Self.requestLimit
        if hasAsked { return hasEnded || isTooLong ? .hangUp : .nothing }
        let lines = received.pieces(between: "\n").dropLast().map(\.trimmed)
        guard let end = lines.firstIndex(of: "") else {
            hasAsked = isTooLong
            return isTooLong ? .malformed : hasEnded ? .hangUp : .nothing
        }
        hasAsked = true
        let words = lines[0].pieces(between: " ")
        guard words.count == 3, words[2].hasPrefix("HTTP/") else { return .malformed }
        let wantsTitles = lines[..<end].contains {
            $0.lowercasedASCII.removing(prefix: "icy-metadata:")?.trimmed == "1"
        }
        bytesUntilTitle = wantsTitles ? ICY.interval : nil
        return .request(method: words[0], wantsTitles: wantsTitles)
    }

    func add(reply status: Bytes, headers: Bytes) {
        let common: Bytes =
            "Connection: close\r\nCache-Control: no-cache, no-store\r\nAccess-Control-Allow-Origin: *\r\n"
        let reply: Bytes = "HTTP/1.1 \(status)\r\n\(headers)\(common)\r\n"
        owe(reply.array[...])
    }

    func add(sound: Bytes, title: Bytes) {
        var rest = sound.array[...]
        while let count = bytesUntilTitle, count <= rest.count {
            owe(rest.prefix(count))
            owe((title == lastTitle ? ICY.unchanged : title).array[...])
            (rest, bytesUntilTitle, lastTitle) = (rest.dropFirst(count), ICY.interval, title)
        }
        bytesUntilTitle? -= rest.count
        owe(rest)
    }

    /// Returns false if the connection is finished, broken or too far behind.
    func flush() -> Bool {
        var done = 0
        defer { owed.removeFirst(done) }
        while done < owed.count {
            guard let count = try? socket.offer(owed[done].bytes) else { return false }
            owed[done].bytes = owed[done].bytes.dropFirst(count)
            if count == 0 { return Time.monotonic - owed[done].since < Self.lagSeconds }
            if owed[done].bytes.isEmpty { done += 1 }
        }
        return !isLeaving
    }

    private func owe(_ bytes: ArraySlice<UInt8>) { if !bytes.isEmpty { owed.append((bytes, Time.monotonic)) } }
}
