import Model
import Platform
import Playback
import Text
import Wire

/// Thrown by a sink whose client is gone.
public struct ClientGone: Error {
    public init() {}
}

/// Carries out one command or one command list. A list stops at its first failure, and what came before stays done.
@Loop struct CommandRun {
    enum Style { case single, list, listWithOKs }

    private struct Fault: Error {
        let index: Int
        let name: Bytes
        let cause: any Error
    }

    /// Limits on one turn of the loop, far above real lists: the songs and rows that it holds, and its time and text.
    private static let rowLimit: Int = 2_000_000
    private static let turnSeconds: Double = 1
    private static let turnBytes: Int = 4 << 20

    let session: Session
    let lines: [Bytes]
    let style: Style

    func execute() async throws {
        do {
            var next = 0
            while next < lines.count, !session.isClosed {
                next = try await executeRun(from: next)
                if next < lines.count { try await session.reply.flushIfFull() }
                if style != .single { await Loop.yield() }
            }
            if !session.isClosed && !session.isIdling { session.lines.output.append(literal: "OK\n") }
        } catch let fault as Fault {
            guard !(fault.cause is ClientGone) else { throw fault.cause }
            session.lines.acknowledge(Self.failure(for: fault.cause), index: fault.index, command: fault.name)
        }
        try await session.reply.finish()
    }

    /// Returns the index of the first line that it has not run.
    private func executeRun(from start: Int) async throws -> Int {
        var steps: [(name: Bytes, change: Command.Change)] = []
        var (fault, songCount): (Fault?, Int) = (nil, 0)
        gathering: for index in start..<lines.count where songCount < Self.rowLimit {
            var name: Bytes = ""
            do {
                let (command, arguments) = try parse(lines[index], name: &name)
                switch command.action {
                case .immediate(let action):
                    steps.append((name, { try action(session, arguments) }))
                case .prepared(let prepare):
                    let (count, change) = try await prepare(session, arguments)
                    songCount += count
                    steps.append((name, change))
                case .alone(let action):
                    guard steps.isEmpty else { break gathering }
                    try await action(session, arguments)
                    acknowledge()
                    return index + 1
                }
            } catch {
                fault = Fault(index: index, name: name, cause: error)
                break
            }
        }

        let (done, failed) = apply(steps, from: start)
        if session.services.partitions.settle() { await session.services.partitions.waitUntilSaved() }
        do { try await session.reply.streamPostponed() } catch {
            throw Fault(index: start, name: steps[0].name, cause: error)
        }
        if let fault = failed ?? (done == steps.count ? fault : nil) { throw fault }
        return start + done
    }

    private func apply(_ steps: [(name: Bytes, change: Command.Change)], from start: Int) -> (done: Int, Fault?) {
        let deadline = steps.count > 1 ? Time.monotonic + Self.turnSeconds : .infinity
        for (offset, step) in steps.enumerated() {
            if offset > 0 {
                let isSpent = session.reply.postponedRows > Self.rowLimit || session.lines.output.count > Self.turnBytes
                if isSpent || Time.monotonic > deadline { return (offset, nil) }
            }
            do { try step.change() } catch {
                return (offset, Fault(index: start + offset, name: step.name, cause: error))
            }
            acknowledge()
        }
        return (steps.count, nil)
    }

    private func acknowledge() {
        if style == .listWithOKs && !session.isClosed { session.lines.output.append(literal: "list_OK\n") }
    }

    /// `name` is set as soon as an error may carry it.
    private func parse(_ line: Bytes, name: inout Bytes) throws -> (Command, [Bytes]) {
        let (word, arguments) = try tokenize(line)
        guard let command = Command.byName[word] else { throw Failure(.unknown, "unknown command \"\(word)\"") }
        name = word
        Log.debug("\(session.peer): \(word == "password" ? word : line.withoutCredentials)")
        guard session.permissions.isSuperset(of: command.permission) else {
            throw Failure(.permission, "you don't have permission for \"\(word)\"")
        }
        guard command.argumentCounts.contains(arguments.count) else {
            let fault =
                command.argumentCounts.lowerBound == command.argumentCounts.upperBound
                ? "wrong number of"
                : arguments.count < command.argumentCounts.lowerBound ? "too few" : "too many"
            throw Failure(.argument, "\(fault) arguments for \"\(word)\"")
        }
        guard style == .single || word != "idle" else { throw Failure(.argument, "not allowed in a command list") }
        return (command, arguments)
    }

    private static func failure(for error: any Error) -> Failure {
        error as? Failure ?? Failure(error is RegularExpression.Failure ? .argument : .system, "\(error)")
    }
}
