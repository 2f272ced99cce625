import Model

/// Rounds samples to a device's format, little-endian.
struct Quantizer {
    private let format: SampleFormat
    /// The state of the xorshift generator for dither. Any seed but zero will do.
    private var noise: UInt64 = 0x9E37_79B9_7F4A_7C15

    init(format: SampleFormat) { self.format = format }

    /// Appends samples to `bytes`. `isExact` says that the format holds them as they are. Others get triangular dither.
    mutating func append(_ samples: ArraySlice<Double>, gain: Double, isExact: Bool, into bytes: inout [UInt8]) {
        let start = bytes.count
        bytes += repeatElement(0, count: samples.count * format.byteCount)
        let needsRounding = !isExact || gain != 1
        let isMuted = gain == 0
        let dithers = needsRounding && !isMuted && format != .int32
        samples.withUnsafeBufferPointer { source in
            bytes.withUnsafeMutableBytes { whole in
                let target = UnsafeMutableRawBufferPointer(rebasing: whole[start...])
                switch format {
                case .int8: round(source, as: Int8.self, gain: gain, dithers: dithers, into: target)
                case .int16: round(source, as: Int16.self, gain: gain, dithers: dithers, into: target)
                case .int24, .int32: round(source, as: Int32.self, gain: gain, dithers: dithers, into: target)
                case .float: Self.storeFloats(source, gain: gain, into: target)
                }
            }
        }
    }

    @inline(__always)
    private static func storeFloats(
        _ source: UnsafeBufferPointer<Double>, gain: Double, into target: UnsafeMutableRawBufferPointer
    ) {
        for index in source.indices {
            let value = Float(source[index] * gain)
            let offset = index &* MemoryLayout<Float>.size
            target.storeBytes(of: value.isFinite ? value : 0, toByteOffset: offset, as: Float.self)
        }
    }

    @inline(__always)
    private mutating func round<Sample: FixedWidthInteger & BitwiseCopyable>(
        _ source: UnsafeBufferPointer<Double>, as type: Sample.Type, gain: Double, dithers: Bool,
        into target: UnsafeMutableRawBufferPointer
    ) {
        let fullScale = Double(1 << ((format.bits ?? 32) - 1))
        let scale = fullScale * gain
        @inline(__always) func store(_ exact: Double, at index: Int) {
            // Plain comparisons turn NaN into zero and clip, because the compiler can vectorise them.
            let isNumber = exact == exact
            let number = isNumber ? exact : 0
            let raised = number > -fullScale ? number : -fullScale
            let clipped = raised < fullScale - 1 ? raised : fullScale - 1
            // Adding 1.5 * 2^52 leaves the nearest integer in the low bits, without a call or a trap.
            let rounded = Sample(truncatingIfNeeded: (clipped + 0x1.8p52).bitPattern)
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
        let highHalf = Int64(noise >> 32)
        let lowHalf = Int64(noise & 0xFFFF_FFFF)
        return Double(highHalf - lowHalf) * 0x1p-32
    }
}
