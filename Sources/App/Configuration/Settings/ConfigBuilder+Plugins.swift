import Model
import Platform

/// The blocks that choose MPD's plugins. What limits the server's reach is honoured or stops the start.
extension ConfigBuilder {
    /// The decoders of formats that Nightjar does not play, so that they are off already.
    private static let absentDecoders: Set<Bytes> = ["adplug", "fluidsynth", "hybrid_dsd", "sidplay", "wildmidi"]

    mutating func useDecoder(_ block: ConfigEntry) throws {
        let isOff = try block["enabled"]?.flag() == false
        let isAbsent = Self.absentDecoders.contains(block["plugin"]?.value ?? "")
        let isHonoured = isOff && isAbsent
        if !isHonoured { ignore(block) }
    }

    /// The `simple` plugin's path is another way to write `db_file`.
    mutating func useDatabase(_ block: ConfigEntry) throws {
        let plugin = block["plugin"]?.value ?? "simple"
        guard plugin == "simple", let file = block["path"] else { return ignore(block) }
        configuration.mpdFiles.database = try path(file)
    }

    /// libsoxr does all resampling, so the choice of another plugin, or of its inner values, has no effect.
    mutating func useResampler(_ block: ConfigEntry) throws {
        let plugin = block["plugin"]?.value ?? "soxr"
        guard plugin == "soxr", block["quality"]?.value != "custom" else { return ignore(block) }
        guard let quality = block["quality"] else { return }
        configuration.sound.resamplerQuality = try quality.choice([
            "very high": .veryHigh, "high": .high, "medium": .medium, "low": .low, "quick": .quick,
        ])
    }

    /// Nightjar has the equals of `file` and `curl`, and no other input.
    mutating func useInput(_ block: ConfigEntry) throws {
        guard let plugin = block["plugin"]?.value else {
            throw ConfigurationError("the block needs a plugin, as in plugin \"curl\"")
        }
        let isEnabled = try block["enabled"]?.flag() ?? true
        guard plugin == "curl" || plugin == "file" else {
            if isEnabled { ignore(block) }
            return
        }
        guard isEnabled else {
            let feature = plugin == "curl" ? "HTTP streams" : "local files"
            throw ConfigurationError("Nightjar cannot turn off \(feature); remove this block to allow them")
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

    /// The proxy's URL with the block's credentials in it. No error quotes the address, which may hold a password.
    private func proxy(_ address: Bytes, in block: ConfigEntry) throws -> Bytes? {
        guard !address.isEmpty else { return nil }
        guard address.urlScheme ?? "http" == "http" else {
            throw ConfigurationError("Nightjar can use only an http:// proxy")
        }
        let host = address.urlScheme == nil ? address : address.part(from: "http://".count)
        guard let user = block["proxy_user"]?.value, let password = block["proxy_password"]?.value else {
            return "http://" + host
        }
        func escaped(_ text: Bytes) -> Bytes { text.percentEncoded.pieces(between: "/").joined(by: "%2F") }
        return "http://\(escaped(user)):\(escaped(password))@\(host)"
    }
}
