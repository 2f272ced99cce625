import Model
import Platform
import Text

/// Reads the commands of an EqualizerAPO file. Like that program, it passes over all lines that it does not know.
struct EqualizerParser {
    /// A filter costs about a fiftieth of a percent of a core.
    private static let bandLimit: Int = 256
    private static let sectionLimit: Int = 256
    private static let speakers: [Bytes: Speaker] = [
        "l": .left, "r": .right, "c": .center, "lfe": .bass, "sub": .bass, "rl": .rearLeft, "rr": .rearRight,
        "rc": .rearCenter, "sl": .sideLeft, "sr": .sideRight,
    ]
    /// The commands that change the sound in ways that Nightjar lacks.
    private static let unsupportedCommands: [Bytes] = [
        "Convolution", "Copy", "Delay", "If", "Include", "LoudnessCorrection", "VSTPlugin",
    ]

    private var sections: [EqualizerCurve.Section] = [EqualizerCurve.Section(channels: [.all])]
    private var bandCount: Int = 0
    /// The Windows device that the file was made for.
    private var device: Bytes?
    private var hasPreampOrFilter: Bool = false

    static func sections(in content: Bytes, from path: FilePath) throws(Failure) -> [EqualizerCurve.Section] {
        var parser = EqualizerParser()
        for (index, line) in content.textLines.enumerated() {
            do { try parser.read(line) } catch { throw Failure(.argument, "\(path), line \(index + 1): \(error)") }
        }
        guard parser.hasPreampOrFilter else {
            throw Failure(.argument, "\(path) has no Preamp or Filter line, so it is no file of EqualizerAPO")
        }
        return parser.sections
    }

    private mutating func read(_ line: Bytes) throws(Failure) {
        let text = (line.cut(at: "#")?.before ?? line).lowercasedASCII
        guard let (name, rest) = text.cut(at: ":") else { return try Self.passOver(text) }
        let parameters = EqualizerParameters(rest)
        switch name.trimmed {
        case "preamp":
            guard let decibels = parameters.leadingNumber, BandReader.gains.contains(decibels) else {
                throw Failure(.argument, "Preamp needs a gain within 100 dB, as in Preamp: -6 dB")
            }
            sections[sections.count - 1].preampDecibels += decibels
            hasPreampOrFilter = true
        case let command where Self.isFilter(command): try addBand(parameters)
        case "channel": try beginSection(for: parameters.words)
        case "device": try noteDevice(rest.trimmed)
        case "stage" where parameters.words.contains("capture"):
            throw Failure(.argument, "the stage capture is for microphones; keep the lines for this output alone")
        case "graphiceq" where parameters.isFlatGraph, "copy" where parameters.isCopyInPlace: return
        case "delay" where parameters.leadingNumber == 0, "convolution" where parameters.words.isEmpty: return
        case "graphiceq":
            throw Failure(.argument, "GraphicEQ is not supported; take the parametric file, ParametricEQ.txt")
        case let command:
            guard let known = Self.unsupportedCommands.first(where: { $0.lowercasedASCII == command }) else {
                return try Self.passOver(text)
            }
            throw Failure(.argument, "\(known) is not supported; a filter block with an ffmpeg graph may do it")
        }
    }

    /// A line that was meant to change the sound must not be lost for a slip.
    private static func passOver(_ line: Bytes) throws(Failure) {
        let words = EqualizerParameters(line).words
        let isMeantAsFilter = words.contains("on") && words.contains("fc")
        let isMeantAsPreamp = words.first?.includes("preamp") == true && words.contains("db")
        if isMeantAsFilter || isMeantAsPreamp { throw Failure(.argument, "it must begin with Filter: or Preamp:") }
    }

    /// Whether it is `Filter`, with or without a number.
    private static func isFilter(_ command: Bytes) -> Bool {
        command.removing(prefix: "filter")?.allSatisfy { !$0.isLetter } ?? false
    }

    private mutating func addBand(_ parameters: EqualizerParameters) throws(Failure) {
        hasPreampOrFilter = true
        guard let band = try BandReader(parameters).band() else { return }
        guard bandCount < Self.bandLimit else { throw Failure(.argument, "there are over \(Self.bandLimit) filters") }
        bandCount += 1
        sections[sections.count - 1].bands.append(band)
    }

    private mutating func beginSection(for names: [Bytes]) throws(Failure) {
        guard sections.count <= Self.sectionLimit else {
            throw Failure(.argument, "there are over \(Self.sectionLimit) Channel lines")
        }
        let channels = names.flatMap { $0.pieces(between: ",") }.filter { !$0.isEmpty }.map(Self.channel)
        guard !channels.isEmpty, !channels.contains(nil) else {
            throw Failure(.argument, "Channel needs all, numbers from 1, or L, R, C, LFE, RL, RR, RC, SL or SR")
        }
        sections.append(EqualizerCurve.Section(channels: channels.compactMap { $0 }))
    }

    private static func channel(named name: Bytes) -> EqualizerCurve.Channel? {
        if name == "all" { return .all }
        if let number = name.integer { return number > 0 ? .number(number) : nil }
        return speakers[name].map { .speaker($0) }
    }

    private mutating func noteDevice(_ name: Bytes) throws(Failure) {
        guard name != "all" else { return }
        guard device ?? name == name else {
            throw Failure(.argument, "a second Device is named; keep the lines for this output alone")
        }
        device = name
    }
}
