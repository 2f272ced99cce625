import Glibc
import Model
import Platform
import Text

@testable import Configuration

extension FuzzTarget {
    static let configuration = FuzzTarget("config") { input in
        guard !reachesOutside(input) else { return false }
        let path: FilePath = "/dev/shm/nightjar-fuzz-\(getpid())-\(pthread_self()).conf"
        try Files.replace(path, with: input)
        defer { try? Files.remove(path) }
        let environment = Environment(
            variable: { $0 == "HOME" ? "/nonexistent" : nil }, workingDirectory: "/nonexistent", hostName: "attic")
        guard case .serve = try Invocation.parse([path.bytes], in: environment) else { return false }
        return true
    }
}

/// Whether a configuration names a host or includes a file.
/// A made-up host must never be looked up, nor a made-up file be read. Hosts that need no lookup still get through.
private func reachesOutside(_ input: Bytes) -> Bool {
    input.textLines.contains { text in
        var line = LineScanner(text)
        guard let name = try? line.name() else { return false }
        let value = (try? line.value()) ?? ""
        switch name {
        case "include", "include_optional": return true
        case "bind_to_address":
            let isSocket = value.hasPrefix("@") || value.includes("/")
            let (host, rest) = value.cut(at: ":") ?? (value, "")
            let isKnownHost = ["any", "127.0.0.1"].contains(host) && !rest.includes(":")
            let needsNoLookup = isSocket || isKnownHost || value.hasPrefix("[::1]")
            return !needsNoLookup
        case "host_permissions":
            let host = value.trimmed.replacing("\t", with: " ").pieces(between: " ").first ?? ""
            return Subnet(parsing: host) == nil
        default: return false
        }
    }
}
