import Model
import Platform

/// What an equaliser's file says to do to each channel.
public final class EqualizerCurve: Sendable {
    /// A channel, as the file names it.
    enum Channel: Equatable, Sendable {
        case all
        /// Counted from one.
        case number(Int)
        case speaker(Speaker)
    }

    /// A run of lines that concern the same channels.
    struct Section: Sendable {
        let channels: [Channel]
        var preampDecibels: Double = 0
        var bands: [Band] = []
    }

    private static let sizeLimit: Int = 1 << 20

    public let path: FilePath
    private let sections: [Section]

    /// Reads a file of EqualizerAPO, which may block.
    convenience init(reading path: FilePath) throws {
        try self.init(parsing: Files.read(path, limit: Self.sizeLimit), from: path)
    }

    init(parsing content: Bytes, from path: FilePath) throws {
        self.path = path
        sections = try EqualizerParser.sections(in: content, from: path)
    }

    /// Reads a file on a thread that may block. The empty path stands for no equaliser.
    public static func load(_ path: FilePath) async throws -> EqualizerCurve? {
        path.bytes.isEmpty ? nil : try await WorkerPool.files.run { try EqualizerCurve(reading: path) }
    }

    /// The sections for one channel, counted from zero. Mono counts as the left one.
    func sections(forChannel index: Int, of count: Int) -> [Section] {
        let speaker = count == 1 ? .left : Speaker.layout(channels: count)[index]
        let names: [Channel] = [.all, .number(index + 1), .speaker(speaker)]
        return sections.filter { $0.channels.contains(where: names.contains) }
    }
}
