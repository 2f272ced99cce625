import Platform

/// MPD's `input` and `decoder` blocks. What limits the server's reach is honoured or stops the start.
extension Draft {
    /// Of formats that Nightjar does not play, so that turning them off is already the case.
    private static let absentDecoders: Set<Bytes> = ["adplug", "fluidsynth", "hybrid_dsd", "sidplay", "wildmidi"]

    mutating func useDecoder(_ block: Entry) throws {
        let isOff = try block["enabled"]?.flag() == false
        if !(isOff && Self.absentDecoders.contains(block["plugin"]?.value ?? "")) { ignore(block) }
    }

    /// Nightjar has the equals of `file` and `curl`, and no other input.
    mutating func useInput(_ block: Entry) throws {
        guard let plugin = block["plugin"]?.value else {
            throw ConfigurationError("the block needs a plugin, as in plugin \"curl\"")
        }
        let isEnabled = try block["enabled"]?.flag() ?? true
        guard plugin == "curl" || plugin == "file" else { return isEnabled ? ignore(block) : () }
        guard isEnabled else {
            throw ConfigurationError(
                "Nightjar cannot turn off \(plugin == "curl" ? "HTTP streams" : "local files"); "
                    + "remove this block to allow them")
        }
        for option in block.block ?? [] {
            switch option.name {
            case "plugin", "enabled", "proxy_user", "proxy_password": break
            case "proxy": configuration.streamProxy = try proxy(option.value, in: block)
            case "cacert": configuration.streamCertificates = try path(option)
            case "interface": throw ConfigurationError("Nightjar cannot keep streams to one interface")
            default: ignore(block)
            }
        }
    }

    /// No error quotes the address, which may hold a password.
    private func proxy(_ address: Bytes, in block: Entry) throws -> Bytes? {
        guard !address.isEmpty else { return nil }
        guard address.urlScheme ?? "http" == "http" else {
            throw ConfigurationError("Nightjar can use only an http:// proxy")
        }
        let host = address.urlScheme == nil ? address : address.part(from: "http://".count)
        guard let user = block["proxy_user"]?.value, let password = block["proxy_password"]?.value else {
            return "http://" + host
        }
        let escaped = [user, password].map { $0.percentEncoded.pieces(between: "/").joined(by: "%2F") }
        return "http://\(escaped.joined(by: ":"))@\(host)"
    }
}
