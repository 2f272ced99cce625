import Model
import Platform

/// Reads the parameters of a `Filter` line, such as `ON PK Fc 105 Hz Gain -3 dB Q 0.7`.
struct BandReader {
    /// In decibels.
    static let gains: ClosedRange<Double> = -100...100

    private static let frequencies: ClosedRange<Double> = 1...1_000_000
    private static let widths: ClosedRange<Double> = 0.001...1000
    private static let shapes: [Bytes: Band.Shape] = [
        "pk": .peak, "peq": .peak, "modal": .peak, "ls": .lowShelf, "lsc": .lowShelf, "hs": .highShelf,
        "hsc": .highShelf, "lp": .lowPass, "lpq": .lowPass, "hp": .highPass, "hpq": .highPass, "bp": .bandPass,
        "no": .notch, "ap": .allPass,
    ]
    /// The decibels per octave of a shelf whose slope is one.
    private static let decibelsPerSlope: Double = 12

    private let parameters: EqualizerParameters

    init(_ parameters: EqualizerParameters) { self.parameters = parameters }

    private var type: Bytes { parameters.word(at: 1) }
    /// What stands between the type and `Fc`: a shelf's slope, or REW's `Q` for one that is set by its centre.
    private var variant: Bytes { parameters.word(at: 2) }

    /// Nil for a filter that is off, empty or flat.
    func band() throws(Failure) -> Band? {
        if parameters.word(at: 0) == "off" || parameters.words.prefix(2).contains("none") { return nil }
        guard parameters.word(at: 0) == "on" else { throw Failure(.argument, "a filter must be ON or OFF") }
        guard let shape = Self.shapes[type] else {
            throw Failure(.argument, "the type must be PK, Modal, LS, LSC, HS, HSC, LP, LPQ, HP, HPQ, BP, NO or AP")
        }
        let isShelf = shape == .lowShelf || shape == .highShelf
        let decibels = isShelf || shape == .peak ? parameters.number(after: "gain") : 0
        // Editors fill their unused rows with zeros.
        if isShelf || shape == .peak, decibels == 0 { return nil }
        guard let hertz = parameters.hertz, Self.frequencies.contains(hertz) else {
            throw Failure(.argument, "the filter needs a frequency, as in Fc 100 Hz")
        }
        guard let decibels, Self.gains.contains(decibels) else {
            throw Failure(.argument, "the filter needs a gain within 100 dB, as in Gain -3 dB")
        }
        let given = try givenWidth(isShelf: isShelf)
        guard let width = given ?? Self.defaultWidth(of: shape) else {
            throw Failure(.argument, "the filter needs a width, as in Q 1.4 or BW Oct 1")
        }
        var band = Band(shape: shape, hertz: hertz, decibels: decibels, width: width)
        let isSetByCorner = (type == "ls" || type == "hs") && given != nil && variant != "q"
        if isSetByCorner { band.hertz = Self.centre(ofShelfWithCorner: band) }
        guard band.damping(at: 1) > 0, band.hertz.isNormal else {
            throw Failure(.argument, "the shelf's slope does not fit its gain")
        }
        return band
    }

    private func givenWidth(isShelf: Bool) throws(Failure) -> Band.Width? {
        func checked(_ number: Double) throws(Failure) -> Double {
            guard Self.widths.contains(number) else { throw Failure(.argument, "the width must be from 0.001 to 1000") }
            return number
        }
        if isShelf, let slope = parameters.number(at: 2) { return .slope(try checked(slope) / Self.decibelsPerSlope) }
        if let octaves = parameters.number(after: "oct") {
            guard !isShelf else { throw Failure(.argument, "a shelf takes a Q or a slope, not BW Oct") }
            return .octaves(try checked(octaves))
        }
        guard let quality = parameters.number(after: "q") else { return nil }
        return .quality(try checked(quality))
    }

    private static func defaultWidth(of shape: Band.Shape) -> Band.Width? {
        switch shape {
        case .peak, .allPass: nil
        case .lowShelf, .highShelf: .slope(0.9)
        case .lowPass, .highPass, .bandPass: .quality(0.5.squareRoot())
        case .notch: .quality(30)
        }
    }

    private static func centre(ofShelfWithCorner shelf: Band) -> Double {
        let inverseSlope =
            switch shelf.width {
            case .slope(let slope): 1 / slope
            case .quality(let quality): (1 / (quality * quality) - 2) / (shelf.rootOfGain + 1 / shelf.rootOfGain) + 1
            case .octaves: 1.0
            }
        let factor = amplitude(decibels: abs(shelf.decibels) * inverseSlope / 4)
        return shelf.shape == .lowShelf ? shelf.hertz * factor : shelf.hertz / factor
    }
}
