import Model
import Platform

/// The connections of a `snapcast` output. It gives each room its settings, the time, and its copy of the sound.
@Loop final class SnapcastServer {
    /// A client asks for the time every second. One that is silent for this long has gone.
    private static let silenceLimit: TimeSpan = .seconds(10)
    private static let connectionLimit: Int = 128
    /// How long clients get to drop expired sound. They need two turns of their cards.
    nonisolated static let expiryTime: TimeSpan = .milliseconds(250)

    nonisolated let ports: OutputPorts
    nonisolated let rooms: Rooms = Rooms()
    /// `rooms.delaysInUse`, for the output's thread.
    nonisolated let delays: Locked<ClosedRange<TimeSpan>> = Locked(TimeSpan.zero...TimeSpan.zero)
    /// When the output's thread last asked for `cutSound`.
    nonisolated let lastCut: Locked<Instant?> = Locked(nil)

    private let name: Bytes
    /// It scales the volumes of all rooms.
    private var mixer: Mixer?
    /// The oldest comes first.
    private var connections: [RoomConnection] = []
    private var watchdog: Loop.Timer?
    /// Runs while clients drop their sound. New sound waits until then.
    private var expiry: Loop.Timer?
    /// The codec's name and header. Every hello needs them, even before there is sound.
    private var stream: (codec: Bytes, header: Bytes)
    /// The sound that is not yet heard, with which a room that joins can start at once.
    private var unheard: [SnapcastChunk] = []

    nonisolated init(name: Bytes, ports: OutputPorts, codec: Bytes, idleHeader: Bytes) {
        self.name = name
        self.ports = ports
        stream = (codec, idleHeader)
    }

    private var codecHeader: Bytes { SnapcastMessage.codecHeader(codec: stream.codec, header: stream.header) }
    private var mainVolume: Int { mixer?.receiverVolume ?? 100 }

    func setEnabled(_ isEnabled: Bool, mixer: Mixer) throws {
        self.mixer = mixer
        rooms.didChange = { [weak self] in self?.followRooms() }
        if isEnabled { return try ports.open(accept: accept) }
        ports.close()
        for connection in connections { connection.fail(because: "the output is off") }
        dropFailed()
    }

    // MARK: The stream

    /// Tells the clients if the format has changed.
    func beginStream(header: Bytes) {
        guard exchange(&stream.header, with: header) != header else { return }
        unheard = []
        for connection in connections where connection.room != nil {
            connection.changeFormat(with: codecHeader)
        }
    }

    func send(_ chunks: [SnapcastChunk]) {
        forgetHeard()
        unheard += chunks
        for connection in connections where connection.isListening { connection.send(sound: chunks) }
        dropFailed()
    }

    /// Silences all rooms at once.
    func cutSound() {
        unheard = []
        guard expiry == nil else { return }
        expiry = Loop.after(Self.expiryTime) {
            self.expiry = nil
            self.followRooms()
        }
        followRooms()
    }

    private func forgetHeard() {
        unheard.removeAll { [latest = delays.value.upperBound, now = Instant.now] in $0.end + latest < now }
    }

    // MARK: Rooms

    /// Tells each client what has changed for its room.
    func followRooms() {
        delays.value = rooms.delaysInUse
        for connection in connections {
            guard connection.settings != nil, let room = connection.room.flatMap({ rooms[$0] }) else { continue }
            if connection.settings != settings(of: room) { tell(connection, settingsOf: room) }
            setListening(!settings(of: room).expiresSound && connection.knowsTime, connection)
        }
    }

    private func settings(of room: Room) -> SnapcastMessage.Settings {
        SnapcastMessage.Settings(
            volume: RoomVolume.forClient(room: room.volume, main: mainVolume), delay: room.delay,
            expiresSound: expiry != nil || !room.isEnabled)
    }

    private func tell(_ connection: RoomConnection, settingsOf room: Room, answering request: Int = 0) {
        connection.settings = settings(of: room)
        connection.send(SnapcastMessage.settings(settings(of: room), answering: request))
    }

    private func setListening(_ isListening: Bool, _ connection: RoomConnection) {
        guard isListening != connection.isListening else { return }
        forgetHeard()
        if isListening { connection.beginListening(with: unheard) } else { connection.endListening() }
    }

    // MARK: Requests

    private func handle(_ request: SnapcastReader.Request, from connection: RoomConnection) {
        switch (request, connection.room) {
        case (.hello(let id, let room, let name), nil): greet(connection, as: room, named: name, answering: id)
        case (.time(let id, let sent), _?):
            connection.send(SnapcastMessage.time(answering: id, sent: sent))
            if !exchange(&connection.knowsTime, with: true) { followRooms() }
        case (.volume(let percent), let room?):
            guard mainVolume > 0, connection.settings?.volume != percent else { return }
            connection.settings?.volume = percent
            rooms.setVolume(RoomVolume.ofRoom(client: percent, main: mainVolume), of: room)
        default: connection.fail(because: "it does not begin with one hello")
        }
    }

    private func greet(_ connection: RoomConnection, as id: Room.ID, named name: Bytes, answering request: Int) {
        guard rooms.admit(id, named: name), let room = rooms[id] else {
            Log.warnOnce("the output \"\(self.name)\" has too many rooms to take another")
            return connection.fail(because: "there are too many rooms")
        }
        connection.room = id
        Log.info("the room \"\(room.name)\" has joined \"\(self.name)\"")
        // A client that gets the header first crashes.
        tell(connection, settingsOf: room, answering: request)
        connection.send(codecHeader)
    }

    // MARK: Connections

    private func accept(_ socket: Descriptor) {
        let connection = RoomConnection(socket)
        connections.append(connection)
        do { try Loop.watch(socket) { self.serve(connection, $0) } } catch { connection.fail(because: "\(error)") }
        if connections.count > Self.connectionLimit {
            connections.first { $0.room == nil }?.fail(because: "there are too many connections")
        }
        dropFailed()
        if watchdog == nil { dropSilent() }
    }

    private func serve(_ connection: RoomConnection, _ readiness: Loop.Readiness) {
        if readiness.canRead {
            for request in connection.receive() where connection.fault == nil { handle(request, from: connection) }
        }
        if readiness.canWrite { connection.write() }
        dropFailed()
    }

    private func dropSilent() {
        for connection in connections where .now - connection.lastHeard > Self.silenceLimit {
            connection.fail(because: "it does not respond")
        }
        dropFailed()
        watchdog = connections.isEmpty ? nil : Loop.after(Self.silenceLimit, dropSilent)
    }

    private func dropFailed() {
        while let index = connections.firstIndex(where: { $0.fault != nil }) {
            let connection = connections.remove(at: index)
            let reason = connection.fault ?? ""
            Loop.unwatch(connection.socket)
            guard let room = connection.room.flatMap({ rooms[$0] }) else {
                Log.debug("the output \"\(name)\" has dropped a connection: \(reason)")
                continue
            }
            Log.info("the room \"\(room.name)\" has left \"\(name)\": \(reason)")
            rooms.noteDeparture(room.id)
        }
    }
}
