import Model
import Platform

/// The blocks that each add a source, a partition, an output, a filter or the scrobbler.
extension ConfigBuilder {
    mutating func addSource(_ block: ConfigEntry) throws {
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

    mutating func addPartition(_ block: ConfigEntry) throws {
        guard let name = block["name"]?.value else {
            throw ConfigurationError("the block needs a name, as in name \"kitchen\"")
        }
        configuration.partitions.append((name, block.origin))
    }

    /// No error quotes a value, since the token may be in the wrong line.
    mutating func useScrobbler(_ block: ConfigEntry) throws {
        guard configuration.listening.scrobbler == nil else { throw ConfigurationError("there can be only one") }
        guard block.block?.allSatisfy({ $0.name == "url" || $0.name == "token" }) == true else {
            throw ConfigurationError("the block takes only a url and a token")
        }
        func isWord(_ text: Bytes) -> Bool {
            !text.isEmpty && text.isASCII && !text.contains(where: \.isSpaceOrControl)
        }
        guard let token = block["token"]?.value.trimmed, isWord(token) else {
            throw ConfigurationError("the block needs a token, which has no spaces")
        }
        var url = block["url"]?.value.trimmed ?? "https://api.listenbrainz.org"
        guard url.urlScheme == "http" || url.urlScheme == "https", isWord(url) else {
            throw ConfigurationError("the url must start with https:// or http://, and have no spaces")
        }
        // Other programs ask for the address with more of its path.
        for ending: Bytes in ["/", "/submit-listens", "/1"]
        where url.hasSuffix(ending) && url.droppingLast(ending.count).urlScheme != nil {
            url = url.droppingLast(ending.count)
        }
        configuration.listening.scrobbler = ScrobblerSettings(url: URI(url), token: token)
    }

    /// As in MPD, a filter is checked only if an output names it.
    mutating func addFilter(_ block: ConfigEntry) {
        let options = Dictionary((block.block ?? []).map { ($0.name, $0.value) }) { _, later in later }
        configuration.sound.filters.append(FilterSettings(options: options, origin: block.origin))
    }

    mutating func addOutput(_ block: ConfigEntry) throws {
        var options: [Bytes: Bytes] = [:]
        for option in block.block ?? [] {
            let namesFile = option.name == "path" || (option.name == "equalizer" && !option.value.isEmpty)
            options[option.name] = namesFile ? try path(option).bytes : option.value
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
}
