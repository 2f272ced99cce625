import Glibc

/// The factor by which a gain in decibels scales samples.
public func amplitude(decibels: Double) -> Double { pow(10, decibels / 20) }
