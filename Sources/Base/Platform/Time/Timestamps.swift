extension ByteBuffer {
    /// Appends seconds since 1970 in the form `2008-09-28T20:04:57Z`.
    public mutating func append(timestamp: Int) {
        let time = CivilTime(unixTime: timestamp)
        append(twoDigits: time.year / 100, then: nil)
        append(twoDigits: time.year, then: "-")
        append(twoDigits: time.month, then: "-")
        append(twoDigits: time.day, then: "T")
        append(twoDigits: time.hour, then: ":")
        append(twoDigits: time.minute, then: ":")
        append(twoDigits: time.second, then: "Z")
    }
}

extension Bytes {
    /// Spells seconds since 1970 in the form `2008-09-28T20:04:57Z`.
    public init(timestamp: Int) {
        var buffer = ByteBuffer()
        buffer.append(timestamp: timestamp)
        self = buffer.bytes
    }
}
