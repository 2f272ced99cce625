import Model
import Platform

/// The blocks that each add a source, a partition or an output.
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

    mutating func addOutput(_ block: ConfigEntry) throws {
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
}
