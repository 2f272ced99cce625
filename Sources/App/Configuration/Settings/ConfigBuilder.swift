import Model
import Platform
import Text

/// Builds a configuration from entries. It holds back the values that mean something only once all are known.
struct ConfigBuilder {
    private static let standardWebPort: UInt16 = 6680
    /// Where removable disks and shares are usually mounted.
    private static let mountFolders: [FilePath] = ["/media", "/run/media", "/mnt"]

    let environment: Environment
    var configuration: Configuration = Configuration()
    /// The `web_port` setting. Zero turns the web player off.
    var webPort: UInt16?
    var isAdvertised: Bool = true
    var sourceRoots: [FilePath]?
    var updatesAutomatically: Bool?
    /// The mixer of each output that names none.
    var mixerType: Bytes?
    /// The `bind_to_address` entries.
    private var addresses: [ConfigEntry] = []
    /// The name to advertise, in which `%h` stands for the host's.
    private var serviceName: Bytes = "Nightjar @ %h"
    /// The settings that were given but have no effect.
    private var ignored: [Bytes] = []

    init(environment: Environment) { self.environment = environment }

    mutating func apply(_ entry: ConfigEntry) throws {
        guard let setting = Setting.all.first(where: { $0.name == entry.name }) else {
            let advice = suggestion(for: entry.name, among: Setting.all.map(\.name) + ConfigurationFile.includeNames)
            throw ConfigurationError("\(entry.origin): unknown setting \"\(entry.name)\"\(advice ?? "")")
        }
        let isBlock = entry.block != nil
        guard isBlock == setting.isBlock else {
            throw entry.fault(isBlock ? "expected a value, not a block" : "expected a block, as in \(entry.name) {")
        }
        try entry.locatingErrors { try setting.apply(&self, entry) }
    }

    /// The configuration, with the defaults that depend on other settings filled in.
    func finished() throws -> Configuration {
        var result = configuration
        try finishFolders(of: &result)
        try finishNetwork(of: &result)
        try finishWebPlayer(&result.web)
        // That style promises the very replies of MPD 0.24.
        if result.searchFolding == .caseless { result.library.tags.subtract(.later) }
        result.outputs = result.outputs.map(withDefaultMixer)
        if let warningOfIgnored { result.warnings.append(warningOfIgnored) }
        return result
    }

    // MARK: Paths

    func path(_ entry: ConfigEntry) throws -> FilePath { try environment.path(entry.value, from: entry.folder) }

    /// Reads a list with colons between, as in `PATH`.
    func paths(_ entry: ConfigEntry) throws -> [FilePath] {
        try entry.value.pieces(between: ":").filter { !$0.isEmpty }.map { try environment.path($0, from: entry.folder) }
    }

    /// Reads a path where MPD would also take the URL of a share.
    func localPath(_ entry: ConfigEntry) throws -> FilePath {
        guard let scheme = entry.value.urlScheme else { return try path(entry) }
        throw ConfigurationError("\(scheme):// is not supported; mount the share and name its folder")
    }

    // MARK: Single settings

    /// Notes a setting for the warning about those without effect.
    mutating func ignore(_ entry: ConfigEntry) {
        if !ignored.contains(entry.name) { ignored.append(entry.name) }
    }

    /// Adds an address to listen on. An empty one drops those before it.
    mutating func addAddress(_ entry: ConfigEntry) {
        if entry.value.isEmpty { addresses = [] } else { addresses.append(entry) }
    }

    mutating func setServiceName(_ name: Bytes) throws {
        guard !name.trimmed.isEmpty else { throw ConfigurationError("the name is empty") }
        serviceName = name
    }

    mutating func setLogFile(_ entry: ConfigEntry) throws {
        if entry.value == "syslog" {
            configuration.logFile = nil
            ignore(entry)
        } else {
            configuration.logFile = try path(entry)
        }
    }

    mutating func setUser(_ name: Bytes) throws {
        guard let account = Account(named: name) else { throw ConfigurationError("there is no user \"\(name)\"") }
        configuration.user = account
    }

    mutating func setGroup(_ name: Bytes) throws {
        guard Account.hasGroup(named: name) else { throw ConfigurationError("there is no group \"\(name)\"") }
        configuration.group = name
    }

    mutating func useCharset(_ name: Bytes) {
        guard !["utf-8", "utf8"].contains(name.lowercasedASCII) else { return }
        configuration.warnings.append(
            "filesystem_charset \"\(name)\" has no effect: file names are taken as UTF-8. convmv converts them")
    }

    mutating func setLegacyEncoding(_ name: Bytes) throws {
        guard let encoding = TextEncoding(named: name) else {
            throw ConfigurationError("\"\(name)\" is no encoding such as windows-1251, GBK or Shift_JIS")
        }
        configuration.legacyEncoding = encoding
    }

    /// MPD ignores this old setting, so a wrong value must not stop the start.
    mutating func useID3v1Encoding(_ name: Bytes) {
        do { try setLegacyEncoding(name) } catch { configuration.warnings.append("id3v1_encoding: \(error)") }
    }

    // MARK: Finishing

    private func finishFolders(of result: inout Configuration) throws {
        if result.dataDirectory.bytes.isEmpty {
            guard let parent = result.mpdFiles.database?.parent ?? environment.folder(named: "XDG_DATA_HOME") else {
                throw ConfigurationError("there is no home folder to keep data in; set data_directory")
            }
            result.dataDirectory = parent / "nightjar"
        }
        if result.playlistDirectory.bytes.isEmpty { result.playlistDirectory = result.dataDirectory / "playlists" }
        result.library.updatesAutomatically = updatesAutomatically ?? result.wasStartedOnFolders
        result.library.sourceRoots = sourceRoots ?? [environment.musicFolder].compactMap { $0 } + Self.mountFolders
    }

    private func finishNetwork(of result: inout Configuration) throws {
        result.access.admitsOnlyLocalNetwork = result.wasStartedOnFolders && result.access.passwords.isEmpty
        result.endpoints = try endpoints()
        let mayServeADesktop = addresses.isEmpty && result.user == nil
        if mayServeADesktop { result.sessionSocket = try? environment.path("$XDG_RUNTIME_DIR/mpd/socket", from: "/") }
        result.zeroconfName = isAdvertised ? expandedServiceName : nil
    }

    private func finishWebPlayer(_ web: inout WebSettings) throws {
        guard (web.certificateFile == nil) == (web.keyFile == nil) else {
            throw Failure(.argument, "web_certificate and web_key go together; set both or neither")
        }
        if let webPort {
            web.port = webPort == 0 ? nil : webPort
            web.isPortChosen = true
        } else if configuration.wasStartedOnFolders {
            web.port = Self.standardWebPort
        }
        func isHostName(_ address: Bytes) -> Bool { address.byte(at: 0).isLetter && address != "any" }
        web.hostNames += addresses.map(\.value).filter(isHostName)
    }

    private var warningOfIgnored: String? {
        var names = ignored
        let hasMixerWithoutOutputs = mixerType != nil && configuration.outputs.isEmpty
        if hasMixerWithoutOutputs { names.append("mixer_type") }
        return names.isEmpty ? nil : "these settings have no effect in Nightjar: \(names.joined(by: ", "))"
    }

    private func withDefaultMixer(_ output: OutputSettings) -> OutputSettings {
        var options = output.options
        options["mixer_type"] = options["mixer_type"] ?? mixerType
        return OutputSettings(type: output.type, name: output.name, options: options, origin: output.origin)
    }

    /// What to listen on: each named endpoint once, unless a wildcard serves it already.
    private func endpoints() throws -> [Endpoint] {
        guard !addresses.isEmpty else { return Endpoint.everywhere(port: configuration.port) }
        let named = try addresses.flatMap { entry in
            try entry.locatingErrors { try Endpoint.all(of: entry, defaultPort: configuration.port, in: environment) }
        }
        var needed: [Endpoint] = []
        for endpoint in named where !needed.contains(endpoint) {
            let isCovered = named.contains { $0.covers(endpoint) }
            if !isCovered { needed.append(endpoint) }
        }
        return needed
    }

    private var expandedServiceName: Bytes {
        let placeholder: Bytes = "%h"
        var name = Bytes()
        var rest = serviceName
        while let start = rest.offset(of: placeholder) {
            name += rest.first(start) + environment.hostName
            rest = rest.part(from: start + placeholder.count)
        }
        return name + rest
    }
}
