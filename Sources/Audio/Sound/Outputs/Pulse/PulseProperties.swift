import CPulse
import Model
import Platform

/// What a desktop's mixer shows about a stream.
struct PulseProperties: ~Copyable {
    let list: OpaquePointer? = pa_proplist_new()

    init(_ driver: PulseDriver, tags: Tags) {
        let artist = tags[.artist]
        let title = tags[.title] ?? tags[.name]
        let label = title == nil ? driver.name : [artist, title].compactMap { $0 }.joined(by: " - ")
        let values: [String: Bytes?] = [
            "media.name": label, "media.artist": artist, "media.title": title, "media.role": driver.role,
        ]
        // libpulse refuses invalid UTF-8, which `text` repairs.
        for (key, value) in values { pa_proplist_sets(list, key, value?.text ?? "") }
    }

    deinit { pa_proplist_free(list) }
}
