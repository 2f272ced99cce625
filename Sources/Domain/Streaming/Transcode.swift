import Platform
import Sound

/// A song that is being encoded for a device. A piece is made only when it is asked for, so a device that does not
/// read causes no work.
@Loop public final class Transcode {
    /// One of the limited places for transcodes.
    @Loop final class Place {
        let breakOff: @Loop () -> Void
        /// Since when it has been waiting for its device to ask for more. Nil while it works.
        var idleSince: Instant?

        init(breakOff: @escaping @Loop () -> Void) { self.breakOff = breakOff }
    }

    /// The bytes to send. Set it before the first piece, and only if there is a `length`.
    public var part: Range<Int> = 0..<Int.max

    private let transcoder: Transcoder
    private let place: Place
    private let workers: WorkerPool

    init(_ transcoder: Transcoder, in place: Place, on workers: WorkerPool) {
        self.transcoder = transcoder
        self.place = place
        self.workers = workers
    }

    /// Nil if it is known only at the end.
    public var length: Int? { transcoder.length }

    /// Nil at the end. If the task is cancelled, this throws at once, even while the disk hangs.
    public func nextPiece() async throws -> Bytes? {
        place.idleSince = nil
        defer { place.idleSince = .now }
        while true {
            let piece = try await Loop.abandonable { [transcoder, workers, part] in
                try await workers.run { try Self.piece(of: transcoder, within: part) }
            }
            if piece?.isEmpty != true { return piece }
        }
    }

    /// Empty while the part has not begun.
    private nonisolated static func piece(of transcoder: Transcoder, within part: Range<Int>) throws -> Bytes? {
        if transcoder.position == 0 { try transcoder.skip(towards: part.lowerBound) }
        let start = transcoder.position
        guard start < part.upperBound, let piece = try transcoder.nextPiece() else { return nil }
        let wanted = part.clamped(to: start..<transcoder.position)
        return wanted.count == piece.count ? piece : piece.part(from: wanted.lowerBound - start, count: wanted.count)
    }
}
