import Model
import Platform
import Services

/// Nightjar's own commands for the keys that Subsonic apps log in with.
enum KeyCommands {
    static let all: [Command] = [
        .alone("keyadd", 1...1, using: KeyEditor.self) { keys, call in
            call.lines.line("key", try await keys.add(named: call[0]))
        },
        .alone("keydelete", 1...1, using: KeyEditor.self) { keys, call in try await keys.delete(named: call[0]) },
        .immediate("listkeys", 0...0, using: KeyEditor.self) { keys, call in
            for key in keys.keys {
                call.lines.line("name", key.name)
                call.lines.line("Added", time: key.created)
            }
        },
    ]
}
