import Glibc
import Platform
import Testing

/// A seed that its parser refuses would leave the fuzzer at the door.
@Test func everyTargetUnderstandsItsSeedsAndSurvivesTheirTruncation() throws {
    let folder: FilePath = "/tmp/nightjar-seeds-\(UInt64.random(in: 0 ... .max))"
    defer { Files.removeTree(folder) }
    try #require(system("/usr/bin/python3 '\(FilePath(Bytes(#filePath)).parent)/make_seeds.py' \(folder)") == 0)
    for target in FuzzTarget.all {
        let seeds = try Files.list(folder / Bytes(target.name))
        #expect(!seeds.isEmpty)
        for seed in seeds {
            let input = try Files.read(folder / Bytes(target.name) / seed.name, limit: 1 << 20)
            #expect(target.accepts(input), "\(target.name)/\(seed.name)")
            for length in stride(from: 0, to: input.count, by: 1 + input.count / 20) {
                _ = target.accepts(input.first(length))
            }
        }
    }
}
