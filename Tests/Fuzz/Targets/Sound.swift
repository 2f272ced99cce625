import Model
import Platform
import Text

@testable import Sound

extension FuzzTarget {
    static let soundTargets = [snapcast, equalizer]

    /// The requests must not depend on where the network has cut the bytes.
    private static let snapcast = FuzzTarget("snapcast") { input in
        var whole = SnapcastReader()
        let requests = try whole.read(input)
        var piecemeal = SnapcastReader()
        let size = 1 + Int(input.last ?? 0) % 40
        let again = try stride(from: 0, to: input.count, by: size).flatMap {
            try piecemeal.read(input.part(from: $0, count: size))
        }
        precondition(again == requests, "the pieces give other requests")
        for request in requests {
            switch request {
            case .hello(_, _, let name):
                precondition(!name.isEmpty && name.isValidUTF8 && !name.hasLineBreak, "a name is not one line of text")
            case .time(let id, let sent): _ = SnapcastMessage.time(answering: id, sent: sent)
            case .volume(let percent): precondition((0...100).contains(percent), "a volume is \(percent)")
            }
        }
        return !requests.isEmpty
    }

    /// Whatever a file says, the sound that comes of it can be stored.
    private static let equalizer = FuzzTarget("equalizer") { input in
        var converter = Converter(to: .cd, quality: .quick)
        converter.equalizer.curve = try EqualizerCurve(parsing: input, from: "fuzz.txt")
        var bytes: [UInt8] = []
        try converter.convert(ScaledSamples(samples: [1, -1, 0.5, 0, 0, 0], format: .cd), into: &bytes)
        precondition(bytes.count == 12, "the equaliser has changed the length")
        return true
    }
}
