import Platform

/// FLAC's CUESHEET block, which has the places of a disc's tracks and no titles.
enum FLACCueSheet {
    private static let trackCountOffset: Int = 395
    /// A track is its offset in eight bytes, its number, a code, flags, and last the count of its indices.
    private static let trackSize: Int = 36
    private static let flagsOffset: Int = 21
    /// An index is its offset within the track in eight bytes, and its number.
    private static let indexSize: Int = 12
    private static let numberOffset: Int = 8
    private static let cdFramesPerSecond: Int = 75

    static func text(of block: Bytes, rate: Int) -> Bytes {
        func frame(at offset: Int) -> Int { block.bigEndian(at: offset + 3, width: 5) }
        var text: Bytes = "FILE \"audio\" WAVE\n"
        var offset = trackCountOffset + 1
        for _ in 0..<block.byte(at: trackCountOffset) {
            let track = offset
            let isData = block.byte(at: track + flagsOffset).hasBit(7)
            text += "TRACK \(block.byte(at: track + numberOffset)) \(isData ? "DATA" : "AUDIO")\n"
            offset += trackSize
            for _ in 0..<block.byte(at: track + trackSize - 1) {
                let time = (frame(at: track) + frame(at: offset)) * cdFramesPerSecond / rate
                let (seconds, cdFrames) = time.quotientAndRemainder(dividingBy: cdFramesPerSecond)
                text += "INDEX \(block.byte(at: offset + numberOffset)) \(seconds / 60):\(seconds % 60):\(cdFrames)\n"
                offset += indexSize
            }
        }
        return text
    }
}
