import Glibc

/// The factor by which a gain in decibels scales samples.
public func amplitude(decibels: Double) -> Double { pow(10, decibels / 20) }

/// The gain in decibels that scales samples by a factor. Silence counts as -200.
public func decibels(amplitude: Double) -> Double { 20 * log10(max(amplitude, 1e-10)) }
