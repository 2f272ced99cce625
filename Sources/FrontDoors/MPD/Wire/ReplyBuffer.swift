import Model
import Platform
import Text

/// Writes the lines of a reply.
/// Sendable because one task owns it, and that task is suspended for as long as a worker writes here on its behalf.
public final class ReplyBuffer: @unchecked Sendable {
    public var output: ByteBuffer = ByteBuffer()

    /// Each tag's name and colon in a row of its own, with their length in the row's last byte.
    private let tagLabels: [UInt8] = ReplyBuffer.sharedTagLabels
    private static let labelWidth: Int = 32
    private static let sharedTagLabels: [UInt8] = Tag.names.flatMap { name in
        (name + ": ").array + repeatElement(0, count: labelWidth - name.count - 3) + [UInt8(name.count + 2)]
    }

    private var shared: (added: Int?, format: AudioFormat?, lines: Bytes) = (nil, nil, Bytes())

    init() {}

    /// The value may be anything: it is made fit for one line.
    func line(_ key: StaticString, _ value: Bytes) {
        begin(key)
        end(with: value)
    }

    /// A stream's password is left out.
    func line(_ key: StaticString, _ uri: URI) { line(key, verbatim: uri.shown) }

    /// For a name that clients send back, and that must therefore keep its tabs and the like.
    func line(_ key: StaticString, verbatim name: Bytes) {
        begin(key)
        output.append(name.hasLineBreak ? name.printable(limit: Tags.valueLimit) : name)
        output.append(ascii: "\n")
    }

    func line(named key: Bytes, _ value: Bytes) {
        output.append(key + ": ")
        end(with: value, limit: Tags.valueLimit - key.count)
    }

    func line(_ key: StaticString, text: String) { line(key, Bytes(text)) }

    /// For the protocol's own words, which need no cleaning.
    func line(_ key: StaticString, word: some RawRepresentable<String>) {
        begin(key)
        for byte in word.rawValue.utf8 { output.append(ascii: Unicode.Scalar(byte)) }
        output.append(ascii: "\n")
    }

    func line(_ key: StaticString, _ flag: Bool) { line(key, flag ? 1 : 0) }

    func line(_ key: StaticString, _ id: EntryID) { line(key, Int(id.number)) }

    func line(_ key: StaticString, _ number: Int) {
        begin(key)
        output.append(decimal: number)
        output.append(ascii: "\n")
    }

    /// As seconds with three decimals.
    func line(_ key: StaticString, _ time: TimeSpan) {
        begin(key)
        append(milliseconds: time.roundedMilliseconds)
        output.append(ascii: "\n")
    }

    func line(_ key: StaticString, hundredths number: Double) { line(key, (number * 100).rounded() / 100) }

    /// In its shortest form: `3`, `-17.25`.
    func line(_ key: StaticString, _ number: Double) {
        if number == number.rounded() {
            line(key, Int(saturating: number))
        } else {
            line(key, text: "\(Float(number))")
        }
    }

    func line(_ key: StaticString, time: Int) {
        begin(key)
        output.append(timestamp: time)
        output.append(ascii: "\n")
    }

    func line(_ key: StaticString, _ format: AudioFormat) {
        begin(key)
        output.append(decimal: format.rate)
        output.append(ascii: ":")
        if let bits = format.sample.bits { output.append(decimal: bits) } else { output.append(ascii: "f") }
        output.append(ascii: ":")
        output.append(decimal: format.channels)
        output.append(ascii: "\n")
    }

    /// For values from the library, which were made fit when they were read.
    @inline(__always) func line(rawTag: UInt8, _ value: Span<UInt8>) {
        let labels = tagLabels
        let start = Int(rawTag) * Self.labelWidth
        guard start < labels.count else { return }
        let length = Int(labels[start + Self.labelWidth - 1])
        output.append(labels.span.extracting(start..<start + length))
        output.append(value)
        output.append(ascii: "\n")
    }

    func file(_ uri: Span<UInt8>) {
        output.append(literal: "file: ")
        output.append(uri)
        output.append(ascii: "\n")
    }

    func song(uri: Span<UInt8>, tags: Span<UInt8>, attributes: SongAttributes, showing shown: TagSet) {
        file(uri)
        if attributes.range != .whole {
            begin("Range")
            append(milliseconds: attributes.range.start.milliseconds)
            output.append(ascii: "-")
            if let end = attributes.range.end { append(milliseconds: end.milliseconds) }
            output.append(ascii: "\n")
        }
        if let modified = attributes.modified { line("Last-Modified", time: modified) }
        lines(added: attributes.added, format: attributes.format)
        Tags.walk(tags) { rawTag, range in
            if shown.contains(rawTag: rawTag) { line(rawTag: rawTag, tags.extracting(range)) }
        }
        if let duration = attributes.duration {
            line("Time", duration.roundedSeconds)
            line("duration", duration)
        }
    }

    /// The songs of an album agree in these, so the lines of the song before are copied.
    @inline(__always) private func lines(added: Int?, format: AudioFormat?) {
        guard added != shared.added || format != shared.format else { return output.append(shared.lines) }
        let start = output.count
        if let added { line("Added", time: added) }
        if let format { line("Format", format) }
        output.withSpan { shared = (added, format, Bytes($0.extracting(start...))) }
    }

    func binary(_ data: Bytes) {
        line("binary", data.count)
        output.append(data)
        output.append(ascii: "\n")
    }

    func acknowledge(_ failure: Failure, index: Int, command: Bytes) {
        output.append("ACK [\(failure.kind.ackCode)@\(index)] {\(command)} " as Bytes)
        end(with: Bytes(failure.description), limit: 1000)
    }

    @inline(__always) private func begin(_ key: StaticString) {
        output.append(literal: key)
        output.append(literal: ": ")
    }

    private func end(with value: Bytes, limit: Int = Tags.valueLimit) {
        output.append(value.printable(limit: limit))
        output.append(ascii: "\n")
    }

    private func append(milliseconds: Int) {
        output.append(decimal: milliseconds / 1000)
        output.append(ascii: ".")
        output.append(decimal: abs(milliseconds % 1000), width: 3)
    }
}
