import CFFmpeg

/// How the bits of DSD lie in a container's packets.
struct DSDLayout {
    /// Each byte with its bits in the opposite order.
    private static let mirrored: [UInt8] = (0...UInt8.max).map { byte in
        (0..<8).reduce(0) { $0 << 1 | (byte >> $1) & 1 }
    }

    /// Whether all of one channel comes before the next.
    private let isPlanar: Bool
    private let hasOldestBitLowest: Bool

    /// Nil for any other codec, and for DSD that is compressed.
    init?(_ codec: AVCodecID) {
        isPlanar = codec == AV_CODEC_ID_DSD_LSBF_PLANAR || codec == AV_CODEC_ID_DSD_MSBF_PLANAR
        hasOldestBitLowest = codec == AV_CODEC_ID_DSD_LSBF_PLANAR || codec == AV_CODEC_ID_DSD_LSBF
        guard isPlanar || hasOldestBitLowest || codec == AV_CODEC_ID_DSD_MSBF else { return nil }
    }

    /// A packet's whole frames, interleaved, with the oldest bit highest.
    func frames(in packet: AVPacket, channels: Int) -> [UInt8] {
        let source = UnsafeBufferPointer(start: packet.data, count: Int(max(0, packet.size)))
        let frameCount = source.count / channels
        let mirrored = Self.mirrored
        return [UInt8](unsafeUninitializedCapacity: frameCount * channels) { target, count in
            for channel in 0..<channels {
                for frame in 0..<frameCount {
                    let byte = source[isPlanar ? channel * frameCount + frame : frame * channels + channel]
                    target[frame * channels + channel] = hasOldestBitLowest ? mirrored[Int(byte)] : byte
                }
            }
            count = frameCount * channels
        }
    }
}
