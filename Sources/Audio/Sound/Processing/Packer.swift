import Model

extension SampleFormat {
    /// Whether every value of `other` is one of these.
    func holds(_ other: SampleFormat) -> Bool {
        self == other || other.bits.map { $0 <= bits ?? 24 } ?? false
    }
}

/// Rounds samples to a device's format, little-endian.
struct Packer {
    private let format: SampleFormat
    private var noise: UInt64 = 0x9E37_79B9_7F4A_7C15

    init(format: SampleFormat) { self.format = format }

    /// `isExact` says that the format holds the samples as they are. Others get triangular dither.
    mutating func pack(_ samples: ArraySlice<Double>, gain: Double, isExact: Bool, into bytes: inout [UInt8]) {
        let start = bytes.count
        bytes += repeatElement(0, count: samples.count * format.byteCount)
        let dithers = gain != 0 && (!isExact || gain != 1) && format != .int32
        samples.withUnsafeBufferPointer { source in
            bytes.withUnsafeMutableBytes { whole in
                let target = UnsafeMutableRawBufferPointer(rebasing: whole[start...])
                switch format {
                case .int8: round(source, as: Int8.self, gain: gain, dithers: dithers, into: target)
                case .int16: round(source, as: Int16.self, gain: gain, dithers: dithers, into: target)
                case .int24, .int32: round(source, as: Int32.self, gain: gain, dithers: dithers, into: target)
                case .float:
                    for index in source.indices {
                        let value = Float(source[index] * gain)
                        target.storeBytes(of: value.isFinite ? value : 0, toByteOffset: 4 &* index, as: Float.self)
                    }
                }
            }
        }
    }

    @inline(__always)
    private mutating func round<Sample: FixedWidthInteger & BitwiseCopyable>(
        _ source: UnsafeBufferPointer<Double>, as type: Sample.Type, gain: Double, dithers: Bool,
        into target: UnsafeMutableRawBufferPointer
    ) {
        let full = Double(1 << ((format.bits ?? 32) - 1))
        let scale = full * gain
        @inline(__always) func store(_ exact: Double, at index: Int) {
            let number = exact == exact ? exact : 0
            let raised = number > -full ? number : -full
            let value = raised < full - 1 ? raised : full - 1
            // Adding 1.5 * 2^52 leaves the nearest integer in the low bits, without a call or a trap.
            let rounded = Sample(truncatingIfNeeded: (value + 0x1.8p52).bitPattern)
            target.storeBytes(of: rounded, toByteOffset: index &* MemoryLayout<Sample>.size, as: Sample.self)
        }
        // Two loops, so that the plain one is vectorised.
        if dithers {
            for index in source.indices { store(source[index] * scale + nextDither(), at: index) }
        } else {
            for index in source.indices { store(source[index] * scale, at: index) }
        }
    }

    /// The difference of two uniform values, within one step either way.
    private mutating func nextDither() -> Double {
        noise ^= noise << 13
        noise ^= noise >> 7
        noise ^= noise << 17
        return Double(Int64(noise >> 32) - Int64(noise & 0xFFFF_FFFF)) * 0x1p-32
    }
}
