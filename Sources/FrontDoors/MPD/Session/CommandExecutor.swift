import Model
import Platform
import Services
import Text

/// Carries out one command or one command list. A list stops at its first failure, and what came before stays done.
@Loop struct CommandExecutor {
    enum Style { case single, list, listWithOKs }

    /// A command's failure, with what its `ACK` line says of the command.
    private struct CommandError: Error {
        let index: Int
        /// Empty if the line named no known command.
        let name: Bytes
        let cause: any Error
    }

    /// An immediate command, or the second half of a prepared one.
    private struct Step {
        let name: Bytes
        let make: @Loop () throws -> Void
    }

    // The limits of one turn of the loop, far above real lists. A list that passes one goes on in the next turn.
    private static let rowsPerTurn: Int = 2_000_000
    private static let timePerTurn: TimeSpan = .seconds(1)
    private static let bytesPerTurn: Int = 4 << 20

    private let session: MPDSession
    private let lines: [Bytes]
    private let style: Style
    /// The index of the line from which on nothing is changed.
    private let startOfReading: Int

    private var reply: Reply { session.reply }

    init(session: MPDSession, lines: [Bytes], style: Style) {
        self.session = session
        self.lines = lines
        self.style = style
        let lastChange = lines.lastIndex { line in
            let name = Bytes(line.array.prefix { !$0.isSpaceOrControl })
            return Command.byName[name]?.permission.isSubset(of: .read) != true
        }
        startOfReading = lastChange.map { $0 + 1 } ?? 0
    }

    func execute() async throws {
        do {
            var next = 0
            while next < lines.count, !session.isClosed {
                session.isOnlyReading = next >= startOfReading
                if Task.isCancelled { throw CommandError(index: next, name: "", cause: CancellationError()) }
                next = try await executeTurn(from: next)
                if next < lines.count { try await reply.flushIfFull() }
                if style != .single { await Loop.yield() }
            }
            if !session.isClosed && !session.isIdling { reply.buffer.output.append(literal: "OK\n") }
        } catch let error as CommandError {
            if error.cause is CancellationError {
                Log.debug("\(session.caller.peer): the request was cancelled, since its client has left")
            }
            guard !(error.cause is ClientGone), !Task.isCancelled else { throw ClientGone() }
            reply.buffer.acknowledge(Self.failure(for: error.cause), index: error.index, command: error.name)
        }
        try await reply.finish()
    }

    /// Runs one command that stands alone, or else the run of commands up to the next such.
    /// Returns the index of the first line that it has not run.
    private func executeTurn(from start: Int) async throws -> Int {
        var steps: [Step] = []
        var songCount = 0
        var gatheringError: CommandError?
        gathering: for index in start..<lines.count {
            guard songCount < Self.rowsPerTurn else { break }
            var name: Bytes = ""
            do {
                let (command, call) = try parse(lines[index])
                name = command.name
                try admit(command, call)
                switch command.action {
                case .immediate(let run):
                    steps.append(Step(name: name) { try run(call) })
                case .prepared(let prepare):
                    let change = try await prepare(call)
                    songCount += change.songCount
                    steps.append(Step(name: name, make: change.make))
                case .alone(let run):
                    guard steps.isEmpty else { break gathering }
                    try await run(call)
                    acknowledgeInList()
                    return index + 1
                }
            } catch {
                // The commands before it must still take effect.
                gatheringError = CommandError(index: index, name: name, cause: error)
                break
            }
        }

        let outcome = await session.caller.commit { apply(steps, from: start) }
        if case .success(let doneCount) = outcome { session.isOnlyReading = start + doneCount >= startOfReading }
        do { try await reply.streamPostponed() } catch {
            throw CommandError(index: start, name: steps[0].name, cause: error)
        }
        let doneCount = try outcome.get()
        if let gatheringError, doneCount == steps.count { throw gatheringError }
        return start + doneCount
    }

    /// Returns how many steps it has made before the turn was used up.
    private func apply(_ steps: [Step], from start: Int) -> Result<Int, CommandError> {
        let deadline: Instant? = steps.count > 1 ? .now + Self.timePerTurn : nil
        for (offset, step) in steps.enumerated() {
            if offset > 0, let deadline, isTurnUsedUp(deadline: deadline) { return .success(offset) }
            do { try step.make() } catch {
                return .failure(CommandError(index: start + offset, name: step.name, cause: error))
            }
            acknowledgeInList()
        }
        return .success(steps.count)
    }

    private func isTurnUsedUp(deadline: Instant) -> Bool {
        reply.postponedRows > Self.rowsPerTurn || reply.buffer.output.count > Self.bytesPerTurn || .now > deadline
    }

    private func acknowledgeInList() {
        if style == .listWithOKs && !session.isClosed { reply.buffer.output.append(literal: "list_OK\n") }
    }

    private func parse(_ line: Bytes) throws -> (Command, CommandCall) {
        let (name, arguments) = try tokenize(line)
        guard let command = Command.byName[name] else { throw Failure(.notPossible, "unknown command \"\(name)\"") }
        Log.debug("\(session.caller.peer): \(name == "password" ? name : line.withoutCredentials)")
        return (command, CommandCall(session: session, name: name, arguments: arguments))
    }

    private func admit(_ command: Command, _ call: CommandCall) throws {
        // The service checks this too, but MPD reports it before a wrong number of arguments.
        try session.caller.require(command.permission, for: command.name)
        let allowed = command.argumentCounts
        guard allowed.contains(call.arguments.count) else {
            let range = call.arguments.count < allowed.lowerBound ? "too few" : "too many"
            let fault = allowed.lowerBound == allowed.upperBound ? "wrong number of" : range
            throw Failure(.argument, "\(fault) arguments for \"\(command.name)\"")
        }
        guard style == .single || command.name != "idle" else {
            throw Failure(.argument, "not allowed in a command list")
        }
    }

    private static func failure(for error: any Error) -> Failure {
        error as? Failure ?? Failure(error is RegularExpression.Failure ? .argument : .system, "\(error)")
    }
}
