import Model
import Platform

extension Failure.Kind {
    /// The number in an `ACK` line. Clients fail on any that MPD does not have.
    var ackCode: Int {
        switch self {
        case .argument: 2
        case .password: 3
        case .permission: 4
        case .notPossible: 5
        case .missing: 50
        case .queueFull: 51
        case .system: 52
        case .busyUpdating: 54
        case .playerState: 55
        case .exists: 56
        }
    }
}

extension ChangeKinds {
    /// The subsystems of `idle`, in the order of MPD's replies.
    private static let subsystems: KeyValuePairs<Bytes, ChangeKinds> = [
        "database": .library,
        "stored_playlist": .storedPlaylists,
        "playlist": .queue,
        "player": .player,
        "mixer": .volume,
        "output": .outputs,
        "options": .options,
        "sticker": .stickers,
        "update": .scans,
        "subscription": .subscriptions,
        "message": .messages,
        // Clients may wait for it, but it never happens.
        "neighbor": [],
        "mount": .sources,
        "partition": .partitions,
    ]

    init?(subsystem name: Bytes) {
        let name = name.lowercasedASCII
        guard let subsystem = Self.subsystems.first(where: { $0.key == name }) else { return nil }
        self = subsystem.value
    }

    var subsystemNames: [Bytes] { Self.subsystems.filter { !isDisjoint(with: $0.value) }.map(\.key) }
}
