import Model
import Platform
import Text

/// The rooms that a `snapcast` output knows, whether they are connected or not.
@Loop public final class Rooms {
    nonisolated static let nameLimit: Int = 100
    private static let limit: Int = 64

    /// In the order of their first connections.
    public private(set) var all: [Room] = []
    /// Called after every change.
    public var onChange: @Loop () -> Void = {}

    /// Called after every change, for the server to tell the clients.
    var didChange: @Loop () -> Void = {}
    /// How many connections each room has. An old one may linger after a network has failed.
    private var connections: [Room.ID: Int] = [:]

    nonisolated init() {}

    public subscript(id: Room.ID) -> Room? { all.first { $0.id == id } }

    public func isConnected(_ id: Room.ID) -> Bool { connections[id] != nil }

    public func restore(_ saved: [Room]) { all = saved }

    public func setEnabled(_ isEnabled: Bool, _ id: Room.ID) { edit(id) { $0.isEnabled = isEnabled } }

    public func attributes(of room: Room) -> [(name: Bytes, value: Bytes)] {
        [
            ("connected", isConnected(room.id) ? "1" : "0"), ("delay", "\(room.delay.milliseconds)"),
            ("room", room.name), ("volume", "\(room.volume)"),
        ]
    }

    public func setAttribute(_ name: Bytes, to value: Bytes, of id: Room.ID) throws(Failure) {
        var options = OutputOptions([name: value])
        if let volume = try options.integer("volume", in: 0...100) { return setVolume(volume, of: id) }
        if let delay = try options.integer("delay", in: Room.delays) {
            return edit(id) { $0.delay = .milliseconds(delay) }
        }
        if let newName = options.text("room") { return try rename(id, to: newName.trimmed) }
        guard let forgets = try options.flag("forget") else { throw Failure(.argument, "Unsupported attribute") }
        if forgets { try forget(id) }
    }

    // MARK: The server's side

    /// The delays of the rooms that hear the sound, and zero.
    var delaysInUse: ClosedRange<TimeSpan> {
        let delays = all.filter { $0.isEnabled && isConnected($0.id) }.map(\.delay)
        return delays.reduce(.zero, min)...delays.reduce(.zero, max)
    }

    /// Notes a new connection. Returns false if its room is new, and there is no place for it.
    func admit(_ id: Room.ID, named name: Bytes) -> Bool {
        if self[id] == nil {
            // A room that has gone, and that nobody has set up, makes way.
            let spare = all.firstIndex { !isConnected($0.id) && $0 == Room(id: $0.id, name: $0.name) }
            if all.count >= Self.limit, let spare { all.remove(at: spare) }
            guard all.count < Self.limit else { return false }
            all.append(Room(id: id, name: freeName(near: name)))
        }
        connections[id, default: 0] += 1
        noteChange()
        return true
    }

    func noteDeparture(_ id: Room.ID) {
        connections[id] = connections[id].flatMap { $0 > 1 ? $0 - 1 : nil }
        noteChange()
    }

    func setVolume(_ percent: Int, of id: Room.ID) { edit(id) { $0.volume = percent } }

    // MARK: Shared steps

    private func rename(_ id: Room.ID, to name: Bytes) throws(Failure) {
        guard !name.isEmpty, name.isPrintable(limit: Self.nameLimit) else {
            throw Failure(.argument, "a room's name must be one line of up to \(Self.nameLimit) bytes")
        }
        guard !all.contains(where: { $0.name == name && $0.id != id }) else {
            throw Failure(.exists, "another room has that name")
        }
        edit(id) { $0.name = name }
    }

    private func forget(_ id: Room.ID) throws(Failure) {
        guard !isConnected(id) else { throw Failure(.notPossible, "the room is connected") }
        all.removeAll { $0.id == id }
        noteChange()
    }

    /// New boxes often have the same host name.
    private func freeName(near name: Bytes) -> Bytes {
        let choices = [name] + (2...Self.limit + 1).map { "\(name) \($0)" }
        return choices.first { choice in !all.contains { $0.name == choice } } ?? name
    }

    private func edit(_ id: Room.ID, _ change: (inout Room) -> Void) {
        guard let index = all.firstIndex(where: { $0.id == id }) else { return }
        change(&all[index])
        noteChange()
    }

    private func noteChange() {
        didChange()
        onChange()
    }
}
