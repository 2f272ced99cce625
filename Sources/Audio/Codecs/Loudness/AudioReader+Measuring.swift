import FFmpeg
import Model
import Platform

/// What came of an attempt to measure a song.
public enum LoudnessFinding: Sendable {
    case measured(LoudnessMeter)
    /// It has a gain of its own.
    case tagged
    /// Its content is at fault, so another attempt is no use.
    case unreadable(String)
}

extension AudioReader {
    /// Decodes a song from end to end, unless it `sparesTagged`. It throws for a fault of the disk or the machine.
    /// `didOpen` is called once all libraries are loaded, for which playback might otherwise have to wait.
    public static func measure(_ song: Song, at location: AudioLocation, sparesTagged: Bool, didOpen: () -> Void) throws
        -> LoudnessFinding
    {
        let meter = try LoudnessMeter()
        do {
            let decoder = try openDecoder(at: location) { false }
            if sparesTagged, decoder.loudness.chosenGain(given: song.givenGain) != nil { return .tagged }
            didOpen()
            try feed(meter, from: decoder, range: song.range)
        } catch  where error is MediaError || (error as? FFmpegError)?.isAboutContent == true {
            // A song that breaks off is played that far, and is measured that far.
            guard meter.hasHeardSound else { return .unreadable("\(error)") }
        }
        meter.finish()
        return .measured(meter)
    }

    private static func feed(_ meter: LoudnessMeter, from decoder: any Decoder, range: TimeRange) throws {
        if range.start > .zero { try decoder.seek(toFrame: decoder.format.frames(seconds: range.start.seconds)) }
        var framesLeft = range.end.map { decoder.format.frames(seconds: ($0 - range.start).seconds) } ?? .max
        var samples: [Double] = []
        while framesLeft > 0, try decoder.read(into: &samples) {
            let frames = min(samples.count / decoder.format.channels, framesLeft)
            try meter.add(samples, frames: frames, in: decoder.format)
            framesLeft -= frames
        }
    }
}
