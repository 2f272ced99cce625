import Platform

/// A cover, as the bytes of an image file.
public struct Picture: Sendable {
    public static let sizeLimit: Int = 64 << 20

    public let data: Bytes
    public let mimeType: Bytes?

    public init(data: Bytes, mimeType: Bytes?) {
        self.data = data
        self.mimeType = mimeType
    }
}
