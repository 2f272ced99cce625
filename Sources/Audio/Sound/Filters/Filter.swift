import FFmpeg
import Model
import Platform

/// One of MPD's filters, as a `filter` block describes it.
struct Filter: Sendable {
    private enum Kind {
        case graph(Bytes)
        /// For each channel that comes out, the one that it copies. Nil is silence.
        case routes([Int?])
        case hdcd, normalize, null
    }

    /// What `volume_normalization` puts before an output's own filters.
    static let normalization: Filter = Filter(name: "volume_normalization", kind: .normalize)

    let name: Bytes
    private let kind: Kind

    private init(name: Bytes, kind: Kind) {
        self.name = name
        self.kind = kind
    }

    /// Finds a block by its name, and checks that it works.
    init(named name: Bytes, among blocks: [FilterSettings]) throws {
        guard let block = blocks.first(where: { $0.options["name"] == name }) else {
            throw Failure(.missing, "no filter block has that name")
        }
        self.name = name
        do {
            kind = try Self.kind(of: block)
            try check()
        } catch {
            throw Failure(.argument, "\(block.origin): \(error)")
        }
    }

    /// Sets the filter up for a format. Nil if it leaves that format alone.
    func stage(for format: AudioFormat) throws -> (any FilterStage)? {
        switch kind {
        case .graph(let description): try GraphStage(description, for: format, making: format.sample)
        case .hdcd: format == .cd ? try GraphStage("aformat=s16,hdcd", for: format, making: .int32) : nil
        case .routes(let origins): RouteStage(origins, for: format)
        case .normalize: Leveler(format: format)
        case .null: nil
        }
    }

    /// A graph may be meant for one number of channels alone.
    private func check() throws(Failure) {
        do { _ = try stage(for: .cd) } catch {
            let formats = AudioFormat.channelCounts.compactMap {
                AudioFormat(rate: 48000, sample: .int24, channels: $0)
            }
            guard !formats.contains(where: { (try? stage(for: $0)) != nil }) else { return }
            throw Failure(.argument, "\(error); ffmpeg -af with the same graph may say more")
        }
    }

    private static func kind(of block: FilterSettings) throws(Failure) -> Kind {
        var options = OutputOptions(block.options)
        switch try options.required("plugin") {
        case "ffmpeg": return .graph(try options.required("graph"))
        case "route": return .routes(try origins(in: options.text("routes") ?? "0>0, 1>1"))
        case "hdcd": return .hdcd
        case "normalize": return .normalize
        case "null": return .null
        case let other:
            throw Failure(.argument, "plugin must be ffmpeg, route, hdcd, normalize or null, not \"\(other)\"")
        }
    }

    /// Reads a list such as `0>1, 1>0`.
    private static func origins(in routes: Bytes) throws(Failure) -> [Int?] {
        let channels = 0..<AudioFormat.channelCounts.upperBound
        var origins: [Int?] = []
        for route in routes.pieces(between: ",") {
            guard let (from, to) = route.cut(at: ">"), let origin = from.trimmed.integer,
                let target = to.trimmed.integer, channels.contains(origin), channels.contains(target)
            else { throw Failure(.argument, "routes must be like \"0>1, 1>0\", with channels from 0 to 7") }
            while origins.count <= target { origins.append(nil) }
            origins[target] = origin
        }
        return origins
    }
}
