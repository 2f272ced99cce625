import Model
import Platform
import Playback
import Services

/// How loud songs are, and what is done to the sound on its way from the file to each device.
enum SoundCommands {
    static let all: [Command] = [
        .immediate("signalpath", 0...0, using: PlayerReader.self) { player, call in
            for output in player.outputs {
                guard let path = output.signalPath else { continue }
                call.lines.line("outputid", output.id.number)
                call.lines.line("outputname", output.name)
                write(path, to: call.lines)
            }
        },
        .alone("loudness", 0...1, using: FileReader.self) { files, call in
            guard let uri = call[optional: 0] else { return write(files.measuringProgress, to: call.lines) }
            let (gain, measurement) = try await files.replayGain(of: URI(uri))
            call.lines.line("origin", text: measurement != nil ? "measured" : gain.hasGain ? "tags" : "none")
            if let lufs = measurement?.track.lufs { call.lines.line("track_loudness", hundredths: lufs) }
            if let lufs = measurement?.album?.lufs { call.lines.line("album_loudness", hundredths: lufs) }
            write(gain, to: call.lines)
        },
    ]

    @Loop static func write(_ gain: ReplayGain, to lines: ReplyBuffer) {
        if let decibels = gain.trackGain { lines.line("track_gain", hundredths: decibels) }
        if let peak = gain.trackPeak { lines.line("track_peak", peak) }
        if let decibels = gain.albumGain { lines.line("album_gain", hundredths: decibels) }
        if let peak = gain.albumPeak { lines.line("album_peak", peak) }
    }

    @Loop private static func write(_ progress: MeasuringProgress?, to lines: ReplyBuffer) {
        lines.line("analysis", progress != nil)
        guard let progress else { return }
        lines.line("done", progress.done)
        lines.line("waiting", progress.waiting)
        lines.line("out_of_reach", progress.outOfReach)
        if let uri = progress.current { lines.line("measuring", uri) }
    }

    @Loop private static func write(_ path: SignalPath, to lines: ReplyBuffer) {
        lines.line("source", text: path.source)
        for step in path.steps { write(step, to: lines) }
        let handover = path.handover
        if let transport = handover.dsdTransport { lines.line("dsd", word: transport) }
        if handover.dsdTransport != .native { lines.line("format", handover.format) }
        if let codec = handover.codec { lines.line("codec", text: codec) }
        if let part = handover.unseenPart { lines.line("unseen", word: part) }
        lines.line("bit_perfect", path.isBitPerfect)
    }

    @Loop private static func write(_ step: SignalPath.Step, to lines: ReplyBuffer) {
        switch step {
        case .dsdToPCM(let format): lines.line("dsd_to_pcm", format)
        case .gain(let factor): lines.line("gain", hundredths: decibels(amplitude: factor))
        case .crossfade: lines.line("crossfade", true)
        case .remix(let old, let new): lines.line("remix", "\(old)>\(new)" as Bytes)
        case .resample(let old, let new): lines.line("resample", "\(old)>\(new)" as Bytes)
        case .filter(let name): lines.line("filter", name)
        case .equalizer(let name): lines.line("equalizer", name)
        case .volume(let percent): lines.line("volume", percent)
        case .roomVolume(let percent): lines.line("room_volume", percent)
        case .rounding(let sample): lines.line("rounding", text: sample.name)
        }
    }
}
