import Glibc
import Platform

/// One filter of an equaliser.
struct Band: Sendable {
    enum Shape: Sendable { case peak, lowShelf, highShelf, lowPass, highPass, bandPass, notch, allPass }

    /// The ways to say how wide or steep it is.
    enum Width: Sendable {
        case quality(Double)
        case octaves(Double)
        /// Of a shelf. One is the steepest that does not overshoot.
        case slope(Double)
    }

    let shape: Shape
    /// Its centre.
    var hertz: Double
    let decibels: Double
    let width: Width

    /// The root of its gain, which the formulas call A.
    var rootOfGain: Double { amplitude(decibels: decibels / 2) }

    /// The factor for sound far below its centre.
    var gainFarBelow: Double {
        switch shape {
        case .lowShelf: amplitude(decibels: decibels)
        case .highPass, .bandPass: 0
        case .peak, .highShelf, .lowPass, .notch, .allPass: 1
        }
    }

    /// What the formulas call alpha, for an angle per sample.
    func damping(at angle: Double) -> Double {
        switch width {
        case .quality(let quality): sin(angle) / (2 * quality)
        case .octaves(let octaves): sin(angle) * sinh(min(log(2) / 2 * octaves * angle / sin(angle), 20))
        case .slope(let slope): sin(angle) / 2 * ((rootOfGain + 1 / rootOfGain) * (1 / slope - 1) + 2).squareRoot()
        }
    }
}
