/// A fault in the command line or in a configuration file.
public struct ConfigurationError: Error, CustomStringConvertible {
    public let description: String

    init(_ description: String) { self.description = description }
}
