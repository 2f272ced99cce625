import Model
import Platform
import Testing

@testable import MPD

@Suite struct RequestTests {
    private func requests(_ input: Bytes, inPiecesOf size: Int = 4096) -> [RequestFramer.Request] {
        var (framer, requests) = (RequestFramer(listLimit: 1024), [RequestFramer.Request]())
        for start in stride(from: 0, to: input.count, by: size) {
            framer.input += input.part(from: start, count: size)
            while let request = framer.next() {
                requests.append(request)
                if case .violation = request { return requests }
            }
        }
        return requests
    }

    @Test(arguments: [1, 2, 7, 4096]) func framingDoesNotDependOnHowBytesArrive(size: Int) {
        let input: Bytes =
            "ping \r\nnoidle\ncommand_list_ok_begin\nplay 1\nstatus\ncommand_list_end\ncommand_list_begin\ncommand_list_end\nsta"
        #expect(
            requests(input, inPiecesOf: size) == [
                .command("ping"), .noidle, .list(["play 1", "status"], acknowledgesEach: true),
                .list([], acknowledgesEach: false),
            ])
    }

    @Test func httpAndOversizedInputEndTheConnection() {
        let inputs: [Bytes] = [
            "POST / HTTP/1.1\r\n\r\nclear\n", "get / HTTP/1.1\r\nclear\n",
            Bytes(String(repeating: "a", count: RequestFramer.lineLimit + 1)),
            Bytes("command_list_begin" + String(repeating: "\n", count: 1000)),
        ]
        for input in inputs {
            let isRefused = if case .violation = requests(input).first { true } else { false }
            #expect(isRefused, "\(input.first(20))")
        }
    }

    @Test func argumentsAreSplitAndUnquoted() throws {
        let (name, arguments) = try tokenize(#"find  a\b\#t"two words" "" "\"É\\""#)
        #expect(name == "find" && arguments == [#"a\b"#, "two words", "", #""É\"#])
    }

    @Test(arguments: ["", #"add "a"#, #"add "a\"#, #"add "a"b"#, #"add a"b"#, "add it's", "add \"a\0\""] as [Bytes])
    func malformedLinesAreRefused(line: Bytes) { #expect(throws: Failure.self) { try tokenize(line) } }

    @Test(
        arguments: [
            ("1580472000", 1_580_472_000), ("2020-01", 1_577_836_800), ("2020-01-31", 1_580_428_800),
            ("20200131", 1_580_428_800), ("2020-01-31T12:00:00Z", 1_580_472_000), ("20200131T1200", 1_580_472_000),
            ("2020-01-31T13:00:00+01:00", 1_580_472_000), ("2020-01-31T06:30-0530", 1_580_472_000),
            ("", nil), ("yesterday", nil), ("2020-13-01", nil), ("2020-01-31T24:00", nil),
        ] as [(Bytes, Int?)])
    func timestamps(text: Bytes, time: Int?) { #expect((try? text.asTimestamp()) == time) }

    @Test(
        arguments: [
            ("3", 3..<4), ("2:5", 2..<5), ("2:", 2..<Bytes.openEnd), ("5:2", nil), ("-2", nil),
            ("99999999999999999999", nil),
        ] as [(Bytes, Range<Int>?)])
    func ranges(text: Bytes, range: Range<Int>?) { #expect((try? text.asRange()) == range) }
}
