/// Why one of MPD's files could not be read to its end.
struct CorruptFile: Error, CustomStringConvertible {
    let description: String

    init(_ description: String) { self.description = description }
}
