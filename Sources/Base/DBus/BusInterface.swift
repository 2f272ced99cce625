import Platform

/// An error that a caller on the bus gets by its name.
public struct BusError: Error {
    let name: String
    let message: String

    /// `kind` is one of D-Bus's standard errors, such as `InvalidArgs`.
    public init(_ kind: String, _ message: String) {
        name = "org.freedesktop.DBus.Error." + kind
        self.message = message
    }
}

/// What an object offers under one interface name. Signatures are in D-Bus's notation, such as `a{sv}`.
public struct BusInterface {
    /// A method without a result. It is called only with arguments that fit its signature.
    public struct Method {
        let name: String
        let signature: String
        let run: @Loop ([BusValue]) async throws -> Void

        public init(_ name: String, _ signature: String = "", run: @escaping @Loop ([BusValue]) async throws -> Void) {
            self.name = name
            self.signature = signature
            self.run = run
        }
    }

    public struct Property {
        let name: String
        let signature: String
        /// Whether `SessionBus.announceChanges` signals its changes.
        let isAnnounced: Bool
        let get: @Loop () throws -> BusValue
        /// Nil for one that can only be read. It is called only with a value that fits the signature.
        let set: (@Loop (BusValue) async throws -> Void)?

        public init(
            _ name: String, _ signature: String, isAnnounced: Bool = true,
            set: (@Loop (BusValue) async throws -> Void)? = nil,
            get: @escaping @Loop () throws -> BusValue
        ) {
            self.name = name
            self.signature = signature
            self.isAnnounced = isAnnounced
            self.get = get
            self.set = set
        }
    }

    let name: String
    let methods: [Method]
    let properties: [Property]
    /// Each signal's signature, by its name.
    let signals: [String: String]

    public init(name: String, methods: [Method], properties: [Property], signals: [String: String] = [:]) {
        self.name = name
        self.methods = methods
        self.properties = properties
        self.signals = signals
    }
}
