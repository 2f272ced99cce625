import JSON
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

    /// Exactly one of these two is there.
    private let xml: XMLWriter?
    private let json: JSONWriter?
    private var levels: [Level] = []

    init(_ format: Format, root: StaticString, namespace: Bytes) throws {
        xml = format == .xml ? try XMLWriter() : nil
        json = format == .json ? JSONWriter() : nil
        if let json {
            json.openObject()
            levels.append(.object)
        }
        open(root)
        xml?.write(attribute: "xmlns", namespace.array)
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
        for number in numbers.map(String.init) {
            xml?.openElement(name)
            xml?.write(content: number.utf8)
            xml?.closeElement()
            json?.write(number: number)
        }
        close()
    }

    // MARK: Scalars. One that is nil is left out.

    func text(_ name: StaticString, _ text: Bytes?) {
        guard let text = text.map(Self.allowed) else { return }
        xml?.write(attribute: name, text.array)
        json?.write(name: name)
        json?.write(text)
    }

    /// The text of the element in XML, and the member `value` in JSON.
    func content(_ text: Bytes) {
        guard let xml else { return self.text("value", text) }
        xml.write(content: Self.allowed(text).array)
    }

    /// Apps read it into 32 bits, so a larger one is left out.
    func integer(_ name: StaticString, _ number: Int?) {
        long(name, number.flatMap { Int32(exactly: $0) == nil ? nil : $0 })
    }

    func long(_ name: StaticString, _ number: Int?) { if let number { write(name, number: String(number)) } }

    func fraction(_ name: StaticString, _ number: Double) { write(name, number: String(number)) }

    func flag(_ name: StaticString, _ flag: Bool) {
        xml?.write(attribute: name, String(flag).utf8)
        json?.write(name: name)
        json?.write(flag)
    }

    /// From seconds since 1970. Amperfy drops a date that has no fraction.
    func date(_ name: StaticString, _ time: Int?) {
        text(name, time.map { Bytes(timestamp: $0).droppingLast(1) + ".000Z" })
    }

    /// What has been written since the last call.
    func takeOutput() -> Bytes { xml?.takeOutput() ?? json?.takeOutput() ?? Bytes() }

    private func write(_ name: StaticString, number: String) {
        xml?.write(attribute: name, number.utf8)
        json?.write(name: name)
        json?.write(number: number)
    }

    /// The text with U+FFFD for what is not UTF-8, or cannot be in XML. JSON gets the same, so that the two agree.
    private static func allowed(_ text: Bytes) -> Bytes {
        if text.array.allSatisfy({ $0 >= UInt8(ascii: " ") && $0 < 0x80 }) { return text }
        var result = Bytes()
        for scalar in text.text.unicodeScalars {
            let isControl = scalar < " " && scalar != "\n" && scalar != "\t"
            let isAllowed = !isControl && scalar != "\u{FFFE}" && scalar != "\u{FFFF}"
            result.array += (isAllowed ? scalar : "\u{FFFD}").utf8
        }
        return result
    }
}
