// Reads the tags and duration of each file named on standard input, as a scan does.
import Codecs
import Model
import Platform

var songs: Int = 0
var values: Int = 0
var milliseconds: Int = 0
let printsSongs: Bool = CommandLine.arguments.contains("--print")
while let path = readLine() {
    do {
        let song = try AudioReader.metadata(at: .file(FilePath(Bytes(path))))
        songs += 1
        milliseconds += song.duration?.milliseconds ?? 0
        let packed = song.tags.packed.array
        Tags.walk(packed.span) { _, _ in values += 1 }
        if printsSongs {
            let fields = [path, song.format?.description ?? "", String(song.duration?.milliseconds ?? 0)]
            print((fields + song.tags.map { "\($0.tag.protocolName): \($0.value)" }).joined(separator: "\t"))
        }
    } catch {
        print("\(path): \(error)")
    }
}
print("\(songs) songs, \(values) values, \(milliseconds / 1000) s of audio")
