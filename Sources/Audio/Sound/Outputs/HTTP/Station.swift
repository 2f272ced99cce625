import Model
import Platform

/// The sockets of an `httpd` output, and those who listen on them.
@Loop final class Station {
    private static let requestSeconds: Double = 10
    /// Of connections that are not listening. The oldest makes way.
    private static let callerLimit: Int = 64

    /// Why nobody can connect.
    nonisolated let failure: Locked<SystemError?> = Locked(nil)

    private let endpoints: [Endpoint]
    private let broadcast: Broadcast
    private let headers: Bytes
    private let capacity: Int
    private var isOpen: Bool = false
    private var doors: [Listener] = []
    private var callers: [Tuner] = []
    private var audience: [Tuner] = []
    /// Nil until the stream begins.
    private var streamHeader: Bytes?

    nonisolated init(endpoints: [Endpoint], broadcast: Broadcast, headers: Bytes, capacity: Int) {
        (self.endpoints, self.broadcast, self.headers, self.capacity) = (endpoints, broadcast, headers, capacity)
    }

    func setOpen(_ isOpen: Bool) throws {
        self.isOpen = isOpen
        if isOpen { return try listen() }
        for tuner in callers + audience { drop(tuner) }
        for door in doors { Loop.unwatch(door.socket) }
        doors = []
    }

    func listen() throws(SystemError) {
        guard isOpen, doors.isEmpty else { return }
        do throws(SystemError) {
            for endpoint in endpoints {
                do throws(SystemError) { doors.append(try Listener(binding: endpoint)) } catch {
                    // A machine may lack one of IPv4 and IPv6.
                    if !error.isUnsupportedAddress || (doors.isEmpty && endpoint == endpoints.last) { throw error }
                }
            }
            for door in doors { try door.serve { socket, _ in self.answer(socket) } }
            failure.value = nil
        } catch {
            for door in doors { Loop.unwatch(door.socket) }
            (doors, failure.value) = ([], error)
            throw error
        }
    }

    // MARK: The stream

    func begin(header: Bytes) {
        streamHeader = header
        send(header, title: ICY.unchanged)
    }

    func send(_ piece: Bytes, title: Bytes) {
        for tuner in audience {
            tuner.add(sound: piece, title: title)
            flush(tuner)
        }
    }

    func end() { for tuner in audience { dismiss(tuner) } }

    // MARK: Connections

    private func answer(_ socket: Descriptor) {
        let tuner = Tuner(socket: socket)
        guard (try? Loop.watch(socket) { _ in self.serve(tuner) }) != nil else { return }
        holdBriefly(tuner)
    }

    private func holdBriefly(_ tuner: Tuner) {
        if callers.count >= Self.callerLimit { drop(callers[0]) }
        callers.append(tuner)
        tuner.deadline = Loop.after(.seconds(Self.requestSeconds)) { self.drop(tuner) }
    }

    private func serve(_ tuner: Tuner) {
        switch tuner.receive() {
        case .nothing: flush(tuner)
        case .hangUp: drop(tuner)
        case .malformed: refuse(tuner, "400 Bad Request")
        case .request(let method, let wantsTitles):
            guard method == "GET" || method == "HEAD" else { return refuse(tuner, "405 Method Not Allowed") }
            guard audience.count < capacity else { return refuse(tuner, "503 Service Unavailable") }
            let interval: Bytes = wantsTitles ? "icy-metaint: \(ICY.interval)\r\n" : ""
            tuner.add(reply: "200 OK", headers: headers + interval)
            method == "GET" ? admit(tuner) : dismiss(tuner)
        }
    }

    private func admit(_ tuner: Tuner) {
        forget(tuner)
        audience.append(tuner)
        if audience.count == 1 { broadcast.noteFirstListener(at: self) }
        if let streamHeader { tuner.add(sound: streamHeader, title: ICY.unchanged) }
        flush(tuner)
    }

    private func refuse(_ tuner: Tuner, _ status: Bytes) {
        tuner.add(reply: status, headers: "Allow: GET, HEAD\r\nContent-Length: 0\r\n")
        dismiss(tuner)
    }

    /// Closes the connection once it has taken what it is owed.
    private func dismiss(_ tuner: Tuner) {
        forget(tuner)
        holdBriefly(tuner)
        tuner.isLeaving = true
        flush(tuner)
    }

    private func flush(_ tuner: Tuner) { if !tuner.flush() { drop(tuner) } }

    private func drop(_ tuner: Tuner) {
        Loop.unwatch(tuner.socket)
        forget(tuner)
    }

    private func forget(_ tuner: Tuner) {
        tuner.deadline.take()?.cancel()
        callers.removeAll { $0 === tuner }
        guard let index = audience.firstIndex(where: { $0 === tuner }) else { return }
        audience.remove(at: index)
        guard audience.isEmpty else { return }
        streamHeader = nil
        broadcast.noteLastListenerLeft()
    }
}
