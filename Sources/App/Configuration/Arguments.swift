import Platform

/// The command line, taken apart. Options that stand for settings become entries like those of a file.
struct Arguments {
    enum Action: String { case backup, restore }

    private(set) var action: Action?
    private(set) var paths: [Bytes] = []
    private(set) var overrides: [Entry] = []
    private(set) var wantsHelp: Bool = false
    private(set) var wantsVersion: Bool = false
    private(set) var wantsCheck: Bool = false
    private(set) var logsToStandardError: Bool = false

    private static let options: [Bytes] = [
        "--bind", "--port", "--check", "--set", "--stderr", "--verbose", "--help", "--version", "--no-daemon",
        "--systemd",
    ]

    init(_ arguments: [Bytes], workingDirectory: FilePath) throws {
        guard !arguments.contains("") else { throw ConfigurationError("an argument is empty; see nightjar --help") }
        var rest = arguments[...]
        while let argument = rest.popFirst() {
            guard argument.hasPrefix("-") else {
                if paths.isEmpty, action == nil, let named = Action(rawValue: argument.text) {
                    action = named
                } else {
                    paths.append(argument)
                }
                continue
            }
            let (option, attached): (Bytes, Bytes?) = argument.cut(at: "=").map { ($0, $1) } ?? (argument, nil)
            func value() throws -> Bytes {
                guard let value = attached ?? rest.popFirst(), !value.isEmpty else {
                    throw ConfigurationError("\(option) needs a value; see nightjar --help")
                }
                return value
            }
            func entry(_ name: Bytes, _ value: Bytes) -> Entry {
                Entry(name: name, value: value, origin: option.text, folder: workingDirectory)
            }
            switch option {
            case "--bind": overrides.append(entry("bind_to_address", try value()))
            case "--port": overrides.append(entry("port", try value()))
            case "--set":
                guard let (name, value) = try value().cut(at: "=") else {
                    throw ConfigurationError("--set needs NAME=VALUE, as in --set zeroconf_enabled=no")
                }
                overrides.append(entry(name, value))
            case _ where attached != nil && Self.options.contains(option):
                throw ConfigurationError("\(option) takes no value")
            case "--verbose", "-v": overrides.append(entry("log_level", "verbose"))
            case "--check": wantsCheck = true
            case "--stderr": logsToStandardError = true
            case "--help", "-h": wantsHelp = true
            case "--version", "-V": wantsVersion = true
            case "--no-daemon", "--systemd": break
            case "--":
                paths += rest
                return
            default:
                let advice = suggestion(for: option, among: Self.options) ?? "; see nightjar --help"
                throw ConfigurationError("unknown option \(option)\(advice)")
            }
        }
    }
}
