import Model
import Platform
import Text

@testable import MPD

extension FuzzTarget {
    static let protocolTargets = [
        FuzzTarget("requests") { input in
            let requests = frame(input, pieceLength: input.count + 1)
            precondition(requests == frame(input, pieceLength: 1 + input.count % 7), "packet sizes change the requests")
            var isUnderstood = false
            for line in requests.flatMap(\.lines) {
                guard let (name, arguments) = try? tokenize(line) else { continue }
                let again = try? tokenize(([name] + arguments.map(quoted)).joined(by: " "))
                precondition(again?.arguments == arguments, "quoting changes the arguments")
                for argument in arguments { readInEveryWay(argument) }
                isUnderstood = true
            }
            return isUnderstood
        },
        // Each line is one argument.
        FuzzTarget("filters") { input in
            let arguments = input.pieces(between: "\n")
            for folding in [Folding.exact, .forgiving] {
                let filter = try FilterParser.parse(arguments, folding: folding)
                precondition(!filter.expression.isEmpty)
            }
            return true
        },
    ]
}

extension RequestFramer.Request {
    fileprivate var lines: [Bytes] {
        switch self {
        case .command(let line): [line]
        case .list(let lines, _): lines
        default: []
        }
    }
}

private func frame(_ input: Bytes, pieceLength: Int) -> [RequestFramer.Request] {
    var framer = RequestFramer(listLimit: 1024)
    var requests: [RequestFramer.Request] = []
    for start in stride(from: 0, to: input.count, by: pieceLength) {
        framer.input += input.part(from: start, count: pieceLength)
        while let request = framer.next() {
            requests.append(request)
            if case .violation = request { return requests }
        }
    }
    return requests
}

private func quoted(_ argument: Bytes) -> Bytes {
    "\"\(Bytes(argument.array.flatMap { $0 == "\"" || $0 == "\\" ? [0x5C, $0] : [$0] }))\""
}

private func readInEveryWay(_ argument: Bytes) {
    if let number = try? argument.asInteger() { precondition(Int32(exactly: number) != nil) }
    if let time = try? argument.asTime() { precondition(time >= .zero) }
    if let range = try? argument.asRange() { precondition(range.lowerBound >= 0 && range.upperBound <= Bytes.openEnd) }
    if let range = try? argument.asTimeRange() { check(range) }
    if let length = try? argument.asLength() { precondition(length >= .zero) }
    _ = (try? argument.asTimestamp(), try? argument.asSortOrder(), try? argument.asBoolean())
}
