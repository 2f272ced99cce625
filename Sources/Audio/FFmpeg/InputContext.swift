/// Carries an input through a C callback's context pointer. Whoever hands out the pointer keeps this object.
public final class InputContext {
    let input: any ByteInput

    public init(_ input: any ByteInput) { self.input = input }

    public var pointer: UnsafeMutableRawPointer { Unmanaged.passUnretained(self).toOpaque() }

    public static func input(at pointer: UnsafeMutableRawPointer?) -> (any ByteInput)? {
        pointer.map { Unmanaged<InputContext>.fromOpaque($0).takeUnretainedValue().input }
    }
}
