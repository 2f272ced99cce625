import CAvahi
import Glibc
import Platform

/// Wakes a poll when the system bus or the Avahi daemon may have started. Avahi's client waits for its daemon,
/// but not for a bus that is not there yet.
final class SocketWatch {
    private static let folders: [String] = ["/run", "/run/dbus", "/run/avahi-daemon"]

    private let events: Descriptor
    private let functions: AvahiPoll
    private let watch: OpaquePointer

    init?(poll: OpaquePointer) {
        let number = inotify_init1(O_CLOEXEC | O_NONBLOCK)
        guard number >= 0 else { return nil }
        events = Descriptor(owning: number)
        guard let table = avahi_simple_poll_get(poll),
            let watch = table.pointee.watch_new(table, number, AVAHI_WATCH_IN, { _, _, _, _ in }, nil)
        else { return nil }
        (functions, self.watch) = (table.pointee, watch)
        watchFolders()
    }

    deinit { functions.watch_free(watch) }

    /// Whether anything was created since the last call.
    func takeChanges() -> Bool {
        var records = Bytes()
        while (try? events.receive(into: &records, limit: 4096)) ?? 0 > 0 {}
        watchFolders()
        return !records.isEmpty
    }

    private func watchFolders() {
        for folder in Self.folders { inotify_add_watch(events.number, folder, UInt32(IN_CREATE)) }
    }
}
