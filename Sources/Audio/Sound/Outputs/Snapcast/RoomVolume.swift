import Glibc
import Platform

/// Joins a room's volume with the main one. A client turns percent into gain along a curve, so it is the gains that
/// are multiplied. That keeps the rooms' balance.
enum RoomVolume {
    static func forClient(room: Int, main: Int) -> Int { percent(gain: gain(percent: room) * gain(percent: main)) }

    /// The room's volume that comes nearest to what its client reports. `main` is above zero.
    static func ofRoom(client: Int, main: Int) -> Int { percent(gain: gain(percent: client) / gain(percent: main)) }

    private static func gain(percent: Int) -> Double { (pow(10, Double(percent) / 100) - 1) / 9 }

    /// Only silence becomes zero.
    private static func percent(gain: Double) -> Int {
        gain > 0 ? Int(saturating: (100 * log10(1 + 9 * gain)).rounded()).clamped(to: 1...100) : 0
    }
}
