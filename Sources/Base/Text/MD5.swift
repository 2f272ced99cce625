import CMD
import Platform

extension Bytes {
    /// The MD5 hash in lower-case hexadecimal. It is for protocols that demand it.
    public var md5Digits: Bytes {
        var digits = [CChar](repeating: 0, count: 2 * Int(MD5_DIGEST_LENGTH) + 1)
        MD5Data(array, count, &digits)
        return Bytes(cString: digits)
    }
}
