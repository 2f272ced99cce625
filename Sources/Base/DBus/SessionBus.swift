import CSystemd
import Platform

/// One object on the desktop's session bus, driven by the event loop, which never waits for the bus.
@Loop public final class SessionBus {
    public struct Call: Sendable {
        /// With its interface, as in `org.freedesktop.DBus.Properties.Get`.
        public let method: Bytes
        public let arguments: [BusValue]
    }

    public struct Refusal: Error {
        let name: String
        let message: Bytes

        /// `kind` is one of D-Bus's standard errors, such as `UnknownMethod`.
        public init(_ kind: String, _ message: Bytes) {
            (name, self.message) = ("org.freedesktop.DBus.Error." + kind, message)
        }
    }

    /// Where the library's callbacks, which run inside `sd_bus_process`, leave what they were given.
    private final class Inbox {
        var calls: [OpaquePointer] = []
        var isNameTaken: Bool = false
    }

    private let bus: OpaquePointer
    private let socket: Descriptor
    private let path: String
    private let inbox: Inbox = Inbox()
    private var spareName: String?
    private var answer: (@Loop (Call) async throws -> [BusValue])?
    private var isAnswering: Bool = false

    /// Nil if there is no session bus.
    public init?(path: String) {
        var opened: OpaquePointer?
        guard sd_bus_open_user(&opened) >= 0, let opened, let copy = try? Descriptor.duplicate(sd_bus_get_fd(opened))
        else { return nil }
        (bus, socket, self.path) = (opened, Descriptor(owning: copy), path)
    }

    /// Calls are answered one after the other, until the process or the bus ends.
    public func serve(as name: String, orElse spare: String, answer: @escaping @Loop (Call) async throws -> [BusValue])
        throws
    {
        (self.answer, spareName) = (answer, spare)
        sd_bus_add_object(bus, nil, path, Self.receiveCall, Unmanaged.passRetained(inbox).toOpaque())
        request(name)
        try Loop.watch(socket) { _ in self.process() }
    }

    public func emit(_ signal: String, of interface: String, _ arguments: [BusValue]) {
        var message: OpaquePointer?
        sd_bus_message_new_signal(bus, &message, path, interface, signal)
        send(message, with: arguments)
    }

    private func request(_ name: String) {
        sd_bus_request_name_async(bus, nil, name, 0, Self.receiveVerdict, Unmanaged.passUnretained(inbox).toOpaque())
    }

    private func process() {
        while sd_bus_process(bus, nil) > 0 {}
        if inbox.isNameTaken, let name = spareName.take() { request(name) }
        guard !isAnswering, !inbox.calls.isEmpty else { return }
        isAnswering = true
        Loop.spawn { [self] in
            while !inbox.calls.isEmpty { await reply(to: inbox.calls.removeFirst()) }
            isAnswering = false
        }
    }

    private func reply(to message: OpaquePointer) async {
        defer { sd_bus_message_unref(message) }
        let parts = [sd_bus_message_get_interface(message), sd_bus_message_get_member(message)]
        let call = Call(
            method: parts.compactMap { $0.map(Bytes.init(cString:)) }.joined(by: "."),
            arguments: Array(AnyIterator { BusValue(readingFrom: message) }))
        do {
            let results = try await answer?(call) ?? []
            guard sd_bus_message_get_expect_reply(message) > 0 else { return }
            var reply: OpaquePointer?
            sd_bus_message_new_method_return(message, &reply)
            send(reply, with: results)
        } catch {
            let refusal = error as? Refusal ?? Refusal("Failed", Bytes(String(describing: error)))
            var description = sd_bus_error()
            sd_bus_error_set(&description, refusal.name, refusal.message.fitForBus)
            sd_bus_reply_method_error(message, &description)
            sd_bus_error_free(&description)
        }
    }

    private func send(_ message: OpaquePointer?, with arguments: [BusValue]) {
        guard let message else { return }
        for argument in arguments { argument.append(to: message) }
        sd_bus_send(bus, message, nil)
        sd_bus_message_unref(message)
    }

    private nonisolated static let receiveCall: sd_bus_message_handler_t = { message, inbox, _ in
        guard let inbox, let message = sd_bus_message_ref(message) else { return 0 }
        Unmanaged<Inbox>.fromOpaque(inbox).takeUnretainedValue().calls.append(message)
        return 1
    }

    private nonisolated static let receiveVerdict: sd_bus_message_handler_t = { message, inbox, _ in
        let primaryOwner: UInt32 = 1
        var verdict: UInt32 = 0
        sd_bus_message_read_basic(message, "u".utf8CString[0], &verdict)
        inbox.map { Unmanaged<Inbox>.fromOpaque($0) }?.takeUnretainedValue().isNameTaken = verdict != primaryOwner
        return 1
    }
}
