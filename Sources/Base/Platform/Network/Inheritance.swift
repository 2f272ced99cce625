import Glibc

extension Listener {
    /// Takes over a descriptor that the parent process left open, if it is a listening stream socket.
    public init?(inheriting number: Int32) {
        func option(_ name: Int32) -> Int32? {
            var (value, size) = (Int32(0), socklen_t(MemoryLayout<Int32>.size))
            return getsockopt(number, SOL_SOCKET, name, &value, &size) == 0 ? value : nil
        }
        guard option(SO_TYPE) == Int32(SOCK_STREAM.rawValue), option(SO_ACCEPTCONN) == 1,
            [AF_UNIX, AF_INET, AF_INET6].contains(option(SO_DOMAIN))
        else { return nil }
        self.init(socket: Descriptor(owning: number))
    }
}

extension Process {
    /// Reads a variable that child processes must not see. Safe only before any thread exists.
    public static func takeEnvironment(_ name: String) -> Bytes? {
        defer { unsetenv(name) }
        return environment(name)
    }
}
