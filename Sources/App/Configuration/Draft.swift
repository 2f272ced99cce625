import Model
import Platform

/// A configuration in the making, with the values that mean something only once all are known.
struct Draft {
    let environment: Environment
    var configuration: Configuration = Configuration()
    var addresses: [Entry] = []
    var port: UInt16 = 6600
    var webPort: UInt16?
    var isAdvertised: Bool = true
    var sourceRoots: [FilePath]?
    var updatesAutomatically: Bool?
    var mixerType: Bytes?
    private var serviceName: Bytes = "Nightjar @ %h"
    private var ignored: [Bytes] = []

    init(environment: Environment) { self.environment = environment }

    mutating func apply(_ entry: Entry) throws {
        guard let setting = Setting.all.first(where: { $0.name == entry.name }) else {
            let advice = suggestion(for: entry.name, among: Setting.all.map(\.name) + ["include", "include_optional"])
            throw ConfigurationError("\(entry.origin): unknown setting \"\(entry.name)\"\(advice ?? "")")
        }
        guard setting.isBlock == (entry.block != nil) else {
            throw entry.fault(
                setting.isBlock ? "expected a block, as in \(entry.name) {" : "expected a value, not a block")
        }
        try entry.blamed { try setting.apply(&self, entry) }
    }

    func finished() throws -> Configuration {
        var result = configuration
        if result.dataDirectory.bytes.isEmpty {
            guard let parent = result.mpdFiles.database?.parent ?? environment.folder(named: "XDG_DATA_HOME") else {
                throw ConfigurationError("there is no home folder to keep data in; set data_directory")
            }
            result.dataDirectory = parent / "nightjar"
        }
        if result.playlistDirectory.bytes.isEmpty { result.playlistDirectory = result.dataDirectory / "playlists" }
        result.library.updatesAutomatically = updatesAutomatically ?? result.wasStartedOnFolders
        result.library.sourceRoots =
            sourceRoots ?? [environment.musicFolder].compactMap { $0 } + ["/media", "/run/media", "/mnt"]
        result.access.admitsOnlyLocalNetwork = result.wasStartedOnFolders && result.access.passwords.isEmpty
        result.endpoints = try endpoints()
        result.web.port = webPort == 0 ? nil : webPort ?? (result.wasStartedOnFolders ? 6680 : nil)
        result.web.isPortChosen = webPort != nil
        result.web.hostNames += addresses.map(\.value).filter { $0.byte(at: 0).isLetter && $0 != "any" }
        if addresses.isEmpty, result.user == nil {
            result.sessionSocket = try? environment.path("$XDG_RUNTIME_DIR/mpd/socket", from: "/")
        }
        result.outputs = result.outputs.map(withDefaultMixer)
        let ignored = ignored + (mixerType != nil && result.outputs.isEmpty ? ["mixer_type"] : [])
        result.zeroconfName = isAdvertised ? expandedServiceName : nil
        if !ignored.isEmpty {
            result.warnings.append("these settings have no effect in Nightjar: \(ignored.joined(by: ", "))")
        }
        return result
    }

    mutating func ignore(_ entry: Entry) {
        if !ignored.contains(entry.name) { ignored.append(entry.name) }
    }

    func path(_ entry: Entry) throws -> FilePath { try environment.path(entry.value, from: entry.folder) }

    /// A list with colons between, as in `PATH`.
    func paths(_ entry: Entry) throws -> [FilePath] {
        try entry.value.pieces(between: ":").filter { !$0.isEmpty }.map { try environment.path($0, from: entry.folder) }
    }

    mutating func addSource(_ block: Entry) throws {
        guard let name = block["name"]?.value, let path = block["path"] else {
            throw ConfigurationError("the block needs a name and a path")
        }
        guard Source.isValid(name: URI(name)) else {
            throw ConfigurationError("\"\(name)\" cannot be the name of a directory")
        }
        guard !configuration.sources.contains(where: { $0.name.bytes == name }) else {
            throw ConfigurationError("the name \"\(name)\" is taken")
        }
        var source = Source(name: URI(name), path: try localPath(path))
        for option in block.block ?? [] where option.name != "name" && option.name != "path" {
            source.apply(try Source.Setting(key: option.name, value: option.value))
        }
        configuration.sources.append(source)
    }

    func localPath(_ entry: Entry) throws -> FilePath {
        guard let scheme = entry.value.urlScheme else { return try path(entry) }
        throw ConfigurationError("\(scheme):// is not supported; mount the share and name its folder")
    }

    mutating func setServiceName(_ name: Bytes) throws {
        guard !name.trimmed.isEmpty else { throw ConfigurationError("the name is empty") }
        serviceName = name
    }

    mutating func setLogFile(_ entry: Entry) throws {
        configuration.logFile = entry.value == "syslog" ? nil : try path(entry)
        if configuration.logFile == nil { ignore(entry) }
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

    mutating func addPartition(_ block: Entry) throws {
        guard let name = block["name"]?.value else {
            throw ConfigurationError("the block needs a name, as in name \"kitchen\"")
        }
        configuration.partitions.append((name, block.origin))
    }

    /// The `simple` plugin's path is another way to write `db_file`.
    mutating func useDatabase(_ block: Entry) throws {
        guard (block["plugin"]?.value ?? "simple") == "simple", let file = block["path"] else { return ignore(block) }
        configuration.mpdFiles.database = try path(file)
    }

    /// libsoxr does all resampling, so the choice of another plugin, or of its inner values, has no effect.
    mutating func useResampler(_ block: Entry) throws {
        guard (block["plugin"]?.value ?? "soxr") == "soxr", block["quality"]?.value != "custom" else {
            return ignore(block)
        }
        guard let quality = block["quality"] else { return }
        configuration.sound.resamplerQuality = try quality.choice([
            "very high": .veryHigh, "high": .high, "medium": .medium, "low": .low, "quick": .quick,
        ])
    }

    mutating func addOutput(_ block: Entry) throws {
        var options: [Bytes: Bytes] = [:]
        for option in block.block ?? [] {
            options[option.name] = option.name == "path" ? try path(option).bytes : option.value
        }
        guard let type = options.removeValue(forKey: "type"), !type.isEmpty else {
            throw ConfigurationError("the block needs a type, as in type \"pulse\"")
        }
        guard let name = options.removeValue(forKey: "name"), !name.isEmpty else {
            throw ConfigurationError("the block needs a name, as in name \"Speakers\"")
        }
        if let twin = configuration.outputs.first(where: { $0.name == name }) {
            throw ConfigurationError("the name \"\(name)\" is taken by the output at \(twin.origin)")
        }
        configuration.outputs.append(OutputSettings(type: type, name: name, options: options, origin: block.origin))
    }

    private func withDefaultMixer(_ output: OutputSettings) -> OutputSettings {
        var options = output.options
        options["mixer_type"] = options["mixer_type"] ?? mixerType
        return OutputSettings(type: output.type, name: output.name, options: options, origin: output.origin)
    }

    private func endpoints() throws -> [Endpoint] {
        guard !addresses.isEmpty else { return Endpoint.everywhere(port: port) }
        let named = try addresses.flatMap { entry in
            try entry.blamed { try Endpoint.all(of: entry, defaultPort: port, in: environment) }
        }
        var seen: Set<Endpoint> = []
        return named.filter { endpoint in seen.insert(endpoint).inserted && !named.contains { $0.covers(endpoint) } }
    }

    private var expandedServiceName: Bytes {
        var (name, rest) = (Bytes(), serviceName)
        while let mark = rest.offset(of: "%h") {
            name += rest.first(mark) + environment.hostName
            rest = rest.part(from: mark + 2)
        }
        return name + rest
    }
}
