import JSON
import Model
import Platform
import Text

/// Takes apart what a Snapcast client sends, however it is cut into pieces.
struct SnapcastReader {
    /// What a client can want. The numbers are the ids that answers must name.
    enum Request: Equatable, Sendable {
        case hello(Int, room: Room.ID, name: Bytes)
        case time(Int, sent: TimeSpan)
        /// Its own mixer was set to this, in percent.
        case volume(Int)
    }

    /// A hello has about 250 bytes.
    private static let bodyLimit: Int = 8192
    /// An id of hexadecimal digits that is this long is a network address or a serial number.
    private static let shortestMachineID: Int = 12

    /// The start of a message whose end has not come yet.
    private var rest: Bytes = Bytes()

    /// Returns the requests that are complete. Messages of other kinds are passed over.
    mutating func read(_ piece: Bytes) throws(Failure) -> [Request] {
        rest += piece
        var requests: [Request] = []
        var start = 0
        while rest.count - start >= SnapcastMessage.headerSize {
            let size = rest.littleEndian(at: start + SnapcastMessage.sizeOffset, width: 4)
            guard size <= Self.bodyLimit else { throw Failure(.argument, "it does not speak Snapcast's protocol") }
            let length = SnapcastMessage.headerSize + size
            guard rest.count - start >= length else { break }
            if let request = try Self.request(in: rest.part(from: start, count: length)) { requests.append(request) }
            start += length
        }
        rest.array.removeFirst(start)
        return requests
    }

    private static func request(in message: Bytes) throws(Failure) -> Request? {
        func signed(at offset: Int) -> Int {
            Int(Int32(truncatingIfNeeded: message.littleEndian(at: offset, width: 4)))
        }
        let id = message.littleEndian(at: SnapcastMessage.idOffset, width: 2)
        switch SnapcastMessage.Kind(rawValue: message.littleEndian(at: 0, width: 2)) {
        case .hello: return try hello(id, from: document(in: message))
        case .time:
            let offset = SnapcastMessage.sentOffset
            return .time(id, sent: .seconds(signed(at: offset)) + .microseconds(signed(at: offset + 4)))
        case .clientInfo:
            return try document(in: message).number("volume").map { .volume(Int(saturating: $0).clamped(to: 0...100)) }
        default: return nil
        }
    }

    private static func document(in message: Bytes) throws(Failure) -> JSONObject {
        let size = message.littleEndian(at: SnapcastMessage.headerSize, width: 4)
        guard let document = JSONObject(parsing: message.part(from: SnapcastMessage.headerSize + 4, count: size)) else {
            throw Failure(.argument, "it has sent a message that is not JSON")
        }
        return document
    }

    /// A room is named after its `--hostID` if it was given one, and otherwise after its machine.
    private static func hello(_ id: Int, from document: JSONObject) throws(Failure) -> Request {
        func text(_ name: Bytes) -> Bytes? {
            document.text(name).map { $0.printable(limit: Rooms.nameLimit).trimmed }.flatMap { $0.isEmpty ? nil : $0 }
        }
        guard let hostID = text("ID") ?? text("MAC") else { throw Failure(.argument, "its hello has no ID") }
        let isHexadecimal = hostID.lowercasedASCII.allSatisfy { "0123456789abcdef:-".utf8.contains($0) }
        let isMachineMade = isHexadecimal && hostID.count >= shortestMachineID
        let name = isMachineMade ? text("HostName") ?? hostID : hostID
        let instance = Int(saturating: document.number("Instance") ?? 1)
        let suffix: Bytes = instance == 1 ? "" : "#\(instance)"
        return .hello(id, room: hostID + suffix, name: name + suffix)
    }
}
