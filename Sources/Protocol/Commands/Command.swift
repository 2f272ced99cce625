import Model
import Platform

/// One row of the command table.
struct Command: Sendable {
    typealias Change = @Loop () throws -> Void

    /// In a command list, a run of `immediate` and `prepared` commands takes effect in one turn of the loop,
    /// so that no other client sees or disturbs its middle.
    enum Action: Sendable {
        case immediate(@Loop (Session, [Bytes]) throws -> Void)
        /// First looks up what it needs, without any effect; the change that it returns is then immediate.
        case prepared(@Loop (Session, [Bytes]) async throws -> (songCount: Int, change: Change))
        /// May suspend at any point, and so stands alone.
        case alone(@Loop (Session, [Bytes]) async throws -> Void)
    }

    let name: Bytes
    let permission: Permissions
    let argumentCounts: ClosedRange<Int>
    let action: Action
    /// False for one that is known but cannot work, since clients turn features on by what `commands` lists.
    let isListed: Bool

    init(
        _ name: Bytes, _ permission: Permissions, _ argumentCounts: ClosedRange<Int>, isListed: Bool = true,
        _ action: Action
    ) {
        self.isListed = isListed
        (self.name, self.permission, self.argumentCounts, self.action) = (name, permission, argumentCounts, action)
    }

    /// Dispatch, permission checks and the `commands` reply all come from here.
    static let all: [Command] = [
        connectionCommands, reflectionCommands, playbackCommands, queueCommands, databaseCommands, fileCommands,
        playlistCommands, stickerCommands, outputCommands, messageCommands, sourceCommands, shelfCommands,
    ].joined().sorted { $0.name < $1.name }

    static let byName: [Bytes: Command] = all.reduce(into: [:]) { $0[$1.name] = $1 }

    /// The upper end of an argument count that has none.
    static let many: Int = .max
}
