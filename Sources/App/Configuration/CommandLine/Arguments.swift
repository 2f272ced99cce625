import Platform

/// The command line, taken apart. Options that stand for settings become entries like those of a file.
struct Arguments {
    /// A subcommand, which is the first argument that is no option.
    enum Action: String { case backup, restore }

    private(set) var action: Action?
    private(set) var paths: [Bytes] = []
    private(set) var overrides: [ConfigEntry] = []
    private(set) var wantsHelp: Bool = false
    private(set) var wantsVersion: Bool = false
    private(set) var wantsCheck: Bool = false
    private(set) var wantsKill: Bool = false
    private(set) var logsToStandardError: Bool = false

    private static let options: [Bytes] = [
        "--bind", "--port", "--check", "--set", "--stderr", "--verbose", "--help", "--version", "--no-daemon",
        "--systemd", "--kill",
    ]

    private let workingDirectory: FilePath
    private var unread: ArraySlice<Bytes>

    init(_ arguments: [Bytes], workingDirectory: FilePath) throws {
        guard !arguments.contains("") else { throw ConfigurationError("an argument is empty; see nightjar --help") }
        self.workingDirectory = workingDirectory
        unread = arguments[...]
        while let argument = unread.popFirst() {
            if !argument.hasPrefix("-") {
                take(word: argument)
            } else if let (option, value) = argument.cut(at: "=") {
                try take(option: option, attachedValue: value)
            } else {
                try take(option: argument, attachedValue: nil)
            }
        }
    }

    private mutating func take(word: Bytes) {
        let isFirstWord = paths.isEmpty && action == nil
        if isFirstWord, let named = Action(rawValue: word.text) {
            action = named
        } else {
            paths.append(word)
        }
    }

    /// `attachedValue` is what follows the `=` in `--port=6600`.
    private mutating func take(option: Bytes, attachedValue: Bytes?) throws {
        switch option {
        case "--bind":
            let address = try takeValue(of: option, attached: attachedValue)
            override("bind_to_address", with: address, by: option)
        case "--port":
            let port = try takeValue(of: option, attached: attachedValue)
            override("port", with: port, by: option)
        case "--set":
            let assignment = try takeValue(of: option, attached: attachedValue)
            guard let (name, value) = assignment.cut(at: "=") else {
                throw ConfigurationError("--set needs NAME=VALUE, as in --set zeroconf_enabled=no")
            }
            override(name, with: value, by: option)
        default:
            if attachedValue != nil, Self.options.contains(option) {
                throw ConfigurationError("\(option) takes no value")
            }
            try take(flag: option)
        }
    }

    private mutating func take(flag: Bytes) throws {
        switch flag {
        case "--verbose", "-v": override("log_level", with: "verbose", by: flag)
        case "--check": wantsCheck = true
        case "--kill": wantsKill = true
        case "--stderr": logsToStandardError = true
        case "--help", "-h": wantsHelp = true
        case "--version", "-V": wantsVersion = true
        case "--no-daemon", "--systemd": break
        case "--":
            paths += unread
            unread = []
        default:
            let advice = suggestion(for: flag, among: Self.options) ?? "; see nightjar --help"
            throw ConfigurationError("unknown option \(flag)\(advice)")
        }
    }

    private mutating func takeValue(of option: Bytes, attached: Bytes?) throws -> Bytes {
        let value = attached ?? unread.popFirst() ?? ""
        guard !value.isEmpty else { throw ConfigurationError("\(option) needs a value; see nightjar --help") }
        return value
    }

    private mutating func override(_ setting: Bytes, with value: Bytes, by option: Bytes) {
        overrides.append(ConfigEntry(name: setting, value: value, origin: option.text, folder: workingDirectory))
    }
}
