import Platform

/// Finds the length of an MP4 file's audio without the encoder's delay and padding.
enum MP4Duration {
    /// The time scale of a movie or a track, and its length in ticks of that scale.
    private struct Clock {
        let ticksPerSecond: Int
        let length: Int

        init?(header: Bytes) {
            let isWide = hasWideFields(header)
            ticksPerSecond = header.bigEndian(at: isWide ? 20 : 12, width: 4)
            length = isWide ? header.bigEndian(at: 27, width: 5) : header.bigEndian(at: 16, width: 4)
            guard ticksPerSecond > 0 else { return nil }
        }

        func seconds(_ ticks: Int) -> Double { Double(ticks) / Double(ticksPerSecond) }
    }

    /// The key of iTunes's note of the true length.
    static let gaplessNoteKey: Bytes = "iTunSMPB"
    /// Enough of a box for all the fields that are read here.
    private static let fieldsSize: Int = 32

    /// The length from iTunes's note, or else from the edit list. Nil if it is not certain.
    static func seconds(of movie: MP4Box, gaplessNote: Bytes?) throws -> Double? {
        guard let track = try movie.children().first(where: isSoundTrack),
            let media = Clock(header: try fields("mdia/mdhd", in: track)), media.length > 0
        else { return nil }
        if let frames = gaplessNote.flatMap(frameCount) {
            let cutsLessThanASecond =
                (1...media.length).contains(frames) && media.length - frames < media.ticksPerSecond
            if cutsLessThanASecond { return media.seconds(frames) }
        }
        let edits = try fields("edts/elst", in: track)
        guard !edits.isEmpty else { return media.seconds(media.length) }
        let editCount = edits.bigEndian(at: MP4Box.versionSize, width: 4)
        guard editCount == 1, let movieClock = Clock(header: try fields("mvhd", in: movie)) else { return nil }
        return seconds(ofOnlyEdit: edits, media: media, movie: movieClock)
    }

    /// An edit has its length on the movie's clock, and its start on the track's.
    private static func seconds(ofOnlyEdit edits: Bytes, media: Clock, movie: Clock) -> Double? {
        let isWide = hasWideFields(edits)
        let length = isWide ? edits.bigEndian(at: 10, width: 6) : edits.bigEndian(at: 8, width: 4)
        let start = isWide ? edits.bigEndian(at: 18, width: 6) : edits.bigEndian(at: 12, width: 4)
        guard start < media.length else { return nil }
        let secondsToEnd = media.seconds(media.length - start)
        // The movie's clock is often too coarse for samples, so the edit counts only if it cuts more than a tick.
        let cutsTheEnd = length > 0 && movie.seconds(length) < secondsToEnd - movie.seconds(1)
        return cutsTheEnd ? movie.seconds(length) : secondsToEnd
    }

    /// The note is a row of hexadecimal numbers, of which the fourth is the length.
    private static func frameCount(inGaplessNote note: Bytes) -> Int? {
        note.trimmed.pieces(between: " ").dropFirst(3).first.flatMap { Int($0.text, radix: 16) }
    }

    private static func isSoundTrack(_ box: MP4Box) throws -> Bool {
        let handlerTypeOffset = 8
        return try box.name == "trak" && fields("mdia/hdlr", in: box).matches("soun", at: handlerTypeOffset)
    }

    /// Whether a box is of version 1, which has times of eight bytes instead of four. Their lower bytes are read.
    private static func hasWideFields(_ fields: Bytes) -> Bool { fields.byte(at: 0) == 1 }

    /// The start of the box at a path. Empty if there is none.
    private static func fields(_ path: Bytes, in box: MP4Box) throws -> Bytes {
        try box.descendant(path)?.content(limit: fieldsSize) ?? Bytes()
    }
}
