import Platform

/// Where MPD keeps its own files, as far as the configuration names them. They are only ever read.
public struct MPDFiles: Sendable {
    public var database: FilePath?
    public var state: FilePath?
    public var stickers: FilePath?

    public init() {}

    public var all: [FilePath] { [database, state, stickers].compactMap { $0 } }
}
