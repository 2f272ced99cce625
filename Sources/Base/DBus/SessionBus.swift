import CSystemd
import Glibc
import Platform

/// One object on the desktop's session bus, driven by the event loop, which never waits for the bus.
/// sd-bus dispatches its calls, checks their signatures, and answers for properties and introspection.
/// It lasts as long as the process.
@Loop public final class SessionBus {
    /// An interface that has been published. The library's callbacks get it as their context.
    @Loop private final class Published {
        let bus: SessionBus
        let interface: BusInterface
        /// The values that the bus last heard of, by property.
        var announced: [String: BusValue] = [:]

        init(_ interface: BusInterface, on bus: SessionBus) {
            self.bus = bus
            self.interface = interface
        }

        func property(named name: String?) -> BusInterface.Property? { interface.properties.first { $0.name == name } }
    }

    private let bus: OpaquePointer
    private let socket: Descriptor
    private let path: String
    private var published: [Published] = []
    private var spareName: String?
    /// The calls that have not been answered yet, the oldest first.
    private var calls: [(message: OpaquePointer, run: @Loop () async throws -> Void)] = []

    /// Nil if there is no session bus.
    public init?(path: String) {
        var opened: OpaquePointer?
        guard sd_bus_open_user(&opened) >= 0, let opened, let copy = try? Descriptor.duplicate(sd_bus_get_fd(opened))
        else { return nil }
        bus = opened
        socket = Descriptor(owning: copy)
        self.path = path
    }

    /// Serves under the name or, if another process has it, under the spare one.
    public func serve(_ interfaces: [BusInterface], as name: String, orElse spare: String) throws {
        for interface in interfaces { try publish(interface) }
        sd_bus_add_object(bus, nil, path, Self.takePropertyWrite, Unmanaged.passUnretained(self).toOpaque())
        spareName = spare
        request(name)
        try Loop.watch(socket) { _ in while sd_bus_process(self.bus, nil) > 0 {} }
    }

    /// Signals the properties whose values differ from those that it last signalled.
    public func announceChanges() {
        for published in published {
            let changed = Self.takeChanges(of: published)
            guard !changed.isEmpty else { continue }
            var names = changed.map { strdup($0) } + [nil]
            defer { for name in names { free(name) } }
            sd_bus_emit_properties_changed_strv(bus, path, published.interface.name, &names)
        }
    }

    public func emit(_ signal: String, of interface: String, _ arguments: [BusValue]) {
        var message: OpaquePointer?
        guard sd_bus_message_new_signal(bus, &message, path, interface, signal) >= 0, let message else { return }
        defer { sd_bus_message_unref(message) }
        for argument in arguments { argument.append(to: message) }
        sd_bus_send(bus, message, nil)
    }

    private func publish(_ interface: BusInterface) throws {
        let context = Published(interface, on: self)
        _ = Self.takeChanges(of: context)
        published.append(context)
        // The library keeps using the table and its names, so they are never freed.
        var rows = [bus_table_start()]
        rows += interface.methods.map { bus_table_method(strdup($0.name), strdup($0.signature), Self.didCall) }
        rows += interface.properties.map { property in
            let setter = property.set == nil ? nil : Self.refuseWrite
            return bus_table_property(
                strdup(property.name), strdup(property.signature), Self.getProperty, setter, property.isAnnounced)
        }
        rows += interface.signals.map { bus_table_signal(strdup($0.key), strdup($0.value)) }
        rows.append(bus_table_end())
        let table = UnsafeMutablePointer<sd_bus_vtable>.allocate(capacity: rows.count)
        table.initialize(from: rows, count: rows.count)
        let code = sd_bus_add_object_vtable(
            bus, nil, path, interface.name, table, Unmanaged.passUnretained(context).toOpaque())
        guard code >= 0 else { throw SystemError(code: -code, action: "publish \(interface.name)") }
    }

    private func request(_ name: String) {
        sd_bus_request_name_async(
            bus, nil, name, 0, Self.didAnswerNameRequest, Unmanaged.passUnretained(self).toOpaque())
    }

    /// The names of the announced properties that have changed since the last call, in order.
    private static func takeChanges(of published: Published) -> [String] {
        var changed: [String] = []
        for property in published.interface.properties where property.isAnnounced {
            guard let value = try? property.get(), value != published.announced[property.name] else { continue }
            published.announced[property.name] = value
            changed.append(property.name)
        }
        return changed.sorted()
    }

    // MARK: Method calls and writes of properties, which may wait, and are answered one after the other

    /// What the arguments of `Properties.Set` ask for; nil unless they fit a property that can be written.
    private func propertyWrite(from arguments: [BusValue]) -> (@Loop () async throws -> Void)? {
        guard arguments.count == 3, case .text(let interface) = arguments[0], case .text(let name) = arguments[1],
            case .variant(let value) = arguments[2],
            let property = published.first(where: { $0.interface.name == interface.text })?.property(named: name.text),
            property.signature == value.signature, let set = property.set
        else { return nil }
        return { try await set(value) }
    }

    private func enqueue(_ message: OpaquePointer, _ run: @escaping @Loop () async throws -> Void) {
        calls.append((sd_bus_message_ref(message), run))
        guard calls.count == 1 else { return }
        Loop.spawn { [self] in
            while let call = calls.first {
                await answer(call.message, after: call.run)
                sd_bus_message_unref(calls.removeFirst().message)
            }
        }
    }

    private func answer(_ message: OpaquePointer, after run: @Loop () async throws -> Void) async {
        do {
            try await run()
            bus_reply_done(message)
        } catch {
            var description = sd_bus_error()
            Self.describe(error, in: &description)
            sd_bus_reply_method_error(message, &description)
            sd_bus_error_free(&description)
        }
    }

    // MARK: The library's callbacks. They run inside calls that the loop has made, so no message leaves its thread.

    private nonisolated static let didCall: sd_bus_message_handler_t = { message, context, error in
        nonisolated(unsafe) let message = message
        let name = String(cString: sd_bus_message_get_member(message))
        return inCallback(context, error) { (published: Published) in
            guard let message, let method = published.interface.methods.first(where: { $0.name == name }) else {
                return
            }
            let arguments = Array(AnyIterator { BusValue(readingFrom: message) })
            published.bus.enqueue(message) { try await method.run(arguments) }
        }
    }

    private nonisolated static let getProperty: sd_bus_property_get_t = { _, _, _, name, reply, context, error in
        nonisolated(unsafe) let reply = reply
        let name = name.map { String(cString: $0) }
        return inCallback(context, error) { (published: Published) in
            if let reply { try published.property(named: name)?.get().append(to: reply) }
        }
    }

    /// Takes the writes of properties from the library, which would answer each before its setter had finished waiting.
    /// It sees every message to the object first. What it leaves goes on to the tables.
    private nonisolated static let takePropertyWrite: sd_bus_message_handler_t = { message, context, error in
        guard let received = message,
            sd_bus_message_is_method_call(received, "org.freedesktop.DBus.Properties", "Set") > 0
        else { return 0 }
        nonisolated(unsafe) let message = received
        let arguments = Array(AnyIterator { BusValue(readingFrom: message) })
        var isTaken = false
        _ = inCallback(context, error) { (bus: SessionBus) in
            guard let write = bus.propertyWrite(from: arguments) else { return }
            bus.enqueue(message, write)
            isTaken = true
        }
        return isTaken ? 1 : 0
    }

    /// Marks a property as writable in the table. Every write that fits it has been taken before it could get here.
    private nonisolated static let refuseWrite: sd_bus_property_set_t = { _, _, _, _, _, _, _ in -EINVAL }

    private nonisolated static let didAnswerNameRequest: sd_bus_message_handler_t = { message, context, error in
        let primaryOwner: UInt32 = 1
        var verdict: UInt32 = 0
        sd_bus_message_read_basic(message, "u".utf8CString[0], &verdict)
        return inCallback(context, error) { (bus: SessionBus) in
            if verdict != primaryOwner, let spare = bus.spareName.take() { bus.request(spare) }
        }
    }

    /// Returns what a callback must: one if it has dealt with the message, and less than zero along with an error.
    private nonisolated static func inCallback<Context: AnyObject & Sendable>(
        _ context: UnsafeMutableRawPointer?, _ description: UnsafeMutablePointer<sd_bus_error>?,
        _ body: @Loop (Context) throws -> Void
    ) -> Int32 {
        guard let context = context.map({ Unmanaged<Context>.fromOpaque($0).takeUnretainedValue() }) else { return 0 }
        do {
            try Loop.assumeIsolated { try body(context) }
            return 1
        } catch {
            return describe(error, in: description)
        }
    }

    @discardableResult
    private nonisolated static func describe(_ error: any Error, in description: UnsafeMutablePointer<sd_bus_error>?)
        -> Int32
    {
        let error = error as? BusError ?? BusError("Failed", "\(error)")
        return sd_bus_error_set(description, error.name, Bytes(error.message).fitForBus)
    }
}
