import JSON
import Model
import Platform
import XML

/// A reply as it is being written. One description of it gives XML or JSON.
///
/// A scalar is an attribute in XML, so an object's scalars come before its objects and lists.
/// Sendable because a `Reply` lends it to one thread at a time.
final class Document: @unchecked Sendable {
    /// What the app has asked for.
    enum Format {
        case xml, json

        var mediaType: Bytes { self == .xml ? "text/xml; charset=utf-8" : "application/json; charset=utf-8" }
    }

    /// One of the things that are open.
    private enum Level {
        case object
        /// In XML, it is nothing but a row of elements of this name.
        case list(StaticString)
    }

    /// What JSON takes a spelling for.
    private enum Scalar { case text, number }

    /// Exactly one of these two is there.
    private let xml: XMLWriter?
    private let json: JSONWriter?
    private var levels: [Level] = []
    /// Where a number, a date or an id is spelt. A sync has millions of them, so none gets memory of its own.
    private var spelling: ByteBuffer = ByteBuffer()

    init(_ format: Format, root: StaticString, namespace: Bytes) {
        xml = format == .xml ? XMLWriter() : nil
        json = format == .json ? JSONWriter() : nil
        if let json {
            json.openObject()
            levels.append(.object)
        }
        open(root)
        if xml != nil { text("xmlns", namespace) }
    }

    // MARK: Objects and lists

    func open(_ name: StaticString) {
        xml?.openElement(name)
        json?.write(name: name)
        json?.openObject()
        levels.append(.object)
    }

    func openList(_ name: StaticString) {
        json?.write(name: name)
        json?.openArray()
        levels.append(.list(name))
    }

    /// Opens the next object of the list that is open.
    func openItem() {
        guard case .list(let name) = levels.last else { preconditionFailure("no list is open") }
        xml?.openElement(name)
        json?.openObject()
        levels.append(.object)
    }

    /// Closes what was opened last.
    func close() {
        guard case .object = levels.removeLast() else { return json?.closeArray() ?? () }
        xml?.closeElement()
        json?.closeObject()
    }

    func closeAll() { while !levels.isEmpty { close() } }

    func object(_ name: StaticString, _ describe: () -> Void) {
        open(name)
        describe()
        close()
    }

    /// Adds an object for each item to the list that is open.
    func items<Item>(_ items: some Sequence<Item>, _ describe: (Item) -> Void) {
        for item in items {
            openItem()
            describe(item)
            close()
        }
    }

    func list<Item>(_ name: StaticString, _ items: some Sequence<Item>, _ describe: (Item) -> Void) {
        openList(name)
        self.items(items, describe)
        close()
    }

    func list(_ name: StaticString, numbers: [Int]) {
        openList(name)
        for number in numbers {
            let digits = Array(String(number).utf8)
            xml?.openElement(name)
            xml?.write(content: digits.span)
            xml?.closeElement()
            json?.write(number: digits.span)
        }
        close()
    }

    // MARK: Scalars. One that is nil is left out.

    func text(_ name: StaticString, _ text: Bytes?) {
        guard let bytes = text?.array else { return }
        if Self.isPlain(bytes.span) { return write(name, text: bytes.span) }
        let allowed = Self.allowed(bytes)
        write(name, text: allowed.span)
    }

    /// A text of the protocol's own.
    func word(_ name: StaticString, _ word: StaticString) { spell(name, as: .text) { $0.append(literal: word) } }

    /// The text of the element in XML, and the member `value` in JSON.
    func content(_ text: Bytes) {
        guard let xml else { return self.text("value", text) }
        let allowed = Self.allowed(text.array)
        xml.write(content: allowed.span)
    }

    func id(_ name: StaticString, _ item: LibraryItem?) { if let item { id(name, ItemID.item(item)) } }

    func id(_ name: StaticString, _ id: ItemID) { spell(name, as: .text, id.append) }

    /// Apps read it into 32 bits, so a larger one is left out.
    func integer(_ name: StaticString, _ number: Int?) {
        if number.flatMap(Int32.init(exactly:)) != nil { long(name, number) }
    }

    func long(_ name: StaticString, _ number: Int?) {
        if let number { spell(name, as: .number) { $0.append(decimal: number) } }
    }

    func fraction(_ name: StaticString, _ number: Double) {
        spell(name, as: .number) { $0.append(Bytes(String(number))) }
    }

    func flag(_ name: StaticString, _ flag: Bool) {
        guard let json else { return word(name, flag ? "true" : "false") }
        json.write(name: name)
        json.write(flag)
    }

    /// From seconds since 1970. Amperfy drops a date that has no fraction.
    func date(_ name: StaticString, _ time: Int?) {
        guard let time else { return }
        spell(name, as: .text) { spelling in
            spelling.append(timestamp: time)
            spelling.truncate(to: spelling.count - 1)
            spelling.append(literal: ".000Z")
        }
    }

    /// What has been written since the last call.
    func takeOutput() -> Bytes { xml?.takeOutput() ?? json?.takeOutput() ?? Bytes() }

    private func spell(_ name: StaticString, as kind: Scalar, _ append: (inout ByteBuffer) -> Void) {
        spelling.truncate(to: 0)
        append(&spelling)
        spelling.withSpan { spelt in
            guard kind == .number, let json else { return write(name, text: spelt) }
            json.write(name: name)
            json.write(number: spelt)
        }
    }

    private func write(_ name: StaticString, text: Span<UInt8>) {
        xml?.write(attribute: name, text)
        json?.write(name: name)
        json?.write(text)
    }

    /// Whether it is ASCII without control characters.
    private static func isPlain(_ text: Span<UInt8>) -> Bool {
        var lowest: Int8 = .max
        for index in text.indices { lowest = min(lowest, Int8(bitPattern: text[index])) }
        return lowest >= UInt8(ascii: " ")
    }

    /// The text with U+FFFD for what is not UTF-8, or cannot be in XML. JSON gets the same, so that the two agree.
    private static func allowed(_ text: [UInt8]) -> [UInt8] {
        func isAllowed(_ scalar: Unicode.Scalar) -> Bool {
            let isControl = scalar < " " && scalar != "\n" && scalar != "\t"
            return !isControl && scalar != "\u{FFFE}" && scalar != "\u{FFFF}"
        }
        var decoded = String(decoding: text, as: UTF8.self)
        if !decoded.unicodeScalars.allSatisfy(isAllowed) {
            decoded.unicodeScalars = String.UnicodeScalarView(
                decoded.unicodeScalars.map { isAllowed($0) ? $0 : "\u{FFFD}" })
        }
        return Array(decoded.utf8)
    }
}
