import Glibc
import Platform

private typealias Callback = @convention(c) (UnsafePointer<UInt8>?, Int) -> Int32

@_silgen_name("LLVMFuzzerRunDriver")
private func runLibFuzzer(
    _ count: UnsafeMutablePointer<Int32>,
    _ arguments: UnsafeMutablePointer<UnsafeMutablePointer<UnsafeMutablePointer<CChar>?>>, _ callback: Callback
) -> Int32

/// Runs libFuzzer on the target that `FUZZ_TARGET` names. Without one, it lists the targets.
@main
enum Fuzzer {
    private static let target = FuzzTarget.all.first { Bytes($0.name) == Process.environment("FUZZ_TARGET") }

    static func main() {
        guard target != nil else { return print(FuzzTarget.all.map(\.name).joined(separator: "\n")) }
        var (count, arguments) = (CommandLine.argc, CommandLine.unsafeArgv)
        let status = runLibFuzzer(&count, &arguments) { start, length in
            _ = Fuzzer.target?.accepts(Bytes(Array(UnsafeBufferPointer(start: start, count: length))))
            return 0
        }
        exit(status)
    }
}
