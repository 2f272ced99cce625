import Model
import Platform

extension Descriptor {
    /// A pipe takes a write of up to this size whole or not at all.
    private static let atomicBytes: Int = 4096

    /// Writes the whole frames that a pipe has room for, and returns their size.
    func offer(frames: ArraySlice<UInt8>, in format: AudioFormat) throws(SystemError) -> Int {
        let step = Self.atomicBytes - Self.atomicBytes % format.frameBytes
        var sent = 0
        while sent < frames.count {
            let count = try offer(frames.dropFirst(sent).prefix(step))
            if count == 0 { break }
            sent += count
        }
        return sent
    }
}
