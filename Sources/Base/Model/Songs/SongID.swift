import Platform

/// A song's identity, which outlives its path and its tags.
public struct SongID: Hashable, Comparable, Packable, Sendable {
    /// Positive. Numbers are given out in turn, so they can index a column.
    public let number: Int32

    @inlinable public init(_ number: Int32) { self.number = number }

    @inlinable public init() { self = .unknown }

    /// Stands for no song of the library.
    @inlinable public static var unknown: SongID { SongID(0) }

    @inlinable public static func < (left: SongID, right: SongID) -> Bool { left.number < right.number }
    @inlinable public static func == (left: SongID, right: SongID) -> Bool { left.number == right.number }
    @inlinable public func hash(into hasher: inout Hasher) { hasher.combine(number) }
}
