/// The place of a channel in a room.
enum Speaker: Sendable {
    case mono, left, right, center, bass, rearLeft, rearRight, rearCenter, sideLeft, sideRight

    /// The speakers in the order of FLAC and WAV, which every decoder delivers.
    static func layout(channels: Int) -> [Speaker] {
        switch channels {
        case 1: [.mono]
        case 2: [.left, .right]
        case 3: [.left, .right, .center]
        case 4: [.left, .right, .rearLeft, .rearRight]
        case 5: [.left, .right, .center, .rearLeft, .rearRight]
        case 6: [.left, .right, .center, .bass, .rearLeft, .rearRight]
        case 7: [.left, .right, .center, .bass, .rearCenter, .sideLeft, .sideRight]
        default: [.left, .right, .center, .bass, .rearLeft, .rearRight, .sideLeft, .sideRight]
        }
    }

    /// How much of this speaker's sound `target` plays. One that `layout` lacks goes to the front, 3 dB down.
    func share(of target: Speaker, in layout: [Speaker]) -> Double {
        if layout.contains(self) { return self == target ? 1 : 0 }
        if target == .mono {
            return (share(of: .left, in: [.left, .right]) + share(of: .right, in: [.left, .right])) / 2
        }
        let threeDecibelsDown = 0.5.squareRoot()
        switch (self, target) {
        case (.mono, .left), (.mono, .right): return 1
        case (.center, .left), (.center, .right), (.rearCenter, .left), (.rearCenter, .right): return threeDecibelsDown
        case (.rearLeft, .left), (.sideLeft, .left), (.rearRight, .right), (.sideRight, .right):
            return threeDecibelsDown
        default: return 0
        }
    }
}
