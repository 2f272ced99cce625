import DBus
import Platform

/// The XML by which D-Bus clients learn what an object offers.
enum Introspection {
    /// Each with the types of its arguments and, after a colon, of its result.
    private static let methods: [Bytes: [Bytes]] = [
        MediaPlayer.root: ["Raise", "Quit"],
        MediaPlayer.player: [
            "Next", "Previous", "Pause", "PlayPause", "Stop", "Play", "Seek x", "SetPosition o x", "OpenUri s",
        ],
        "org.freedesktop.DBus.Properties": ["Get s s :v", "GetAll s :a{sv}", "Set s s v"],
        "org.freedesktop.DBus.Introspectable": ["Introspect :s"],
    ]
    private static let signals: [Bytes: [Bytes]] = [
        MediaPlayer.player: ["Seeked :x"], "org.freedesktop.DBus.Properties": ["PropertiesChanged :s :a{sv} :as"],
    ]
    private static let writable: Set<Bytes> = ["LoopStatus", "Shuffle", "Volume", "Rate"]

    static func document(properties: [Bytes: [Bytes: BusValue]]) -> Bytes {
        var lines: [Bytes] = ["<node>"]
        for (interface, members) in methods.sorted(by: { $0.key < $1.key }) {
            lines.append("<interface name='\(interface)'>")
            lines += members.map { element("method", $0) } + (signals[interface] ?? []).map { element("signal", $0) }
            for (name, value) in (properties[interface] ?? [:]).sorted(by: { $0.key < $1.key }) {
                let access = writable.contains(name) ? "readwrite" : "read"
                lines.append("<property name='\(name)' type='\(value.signature)' access='\(access)'/>")
            }
            lines.append("</interface>")
        }
        return (lines + ["</node>"]).joined(by: "\n")
    }

    private static func element(_ kind: Bytes, _ member: Bytes) -> Bytes {
        let words = member.pieces(between: " ")
        let arguments: [Bytes] = words.dropFirst().map { type in
            "<arg type='\(type.removing(prefix: ":") ?? type)' direction='\(type.hasPrefix(":") ? "out" : "in")'/>"
        }
        return "<\(kind) name='\(words[0])'>\(arguments.joined(by: ""))</\(kind)>"
    }
}
