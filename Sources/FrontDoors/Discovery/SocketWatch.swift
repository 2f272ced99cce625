import CAvahi
import Glibc
import Platform

/// Wakes a poll when the system bus or the Avahi daemon may have started. Avahi's client waits for its daemon,
/// but not for a bus that is not there yet.
final class SocketWatch {
    private static let folders: [String] = ["/run", "/run/dbus", "/run/avahi-daemon"]
    private static let bytesPerRead: Int = 4096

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
        functions = table.pointee
        self.watch = watch
        watchFolders()
    }

    deinit { functions.watch_free(watch) }

    /// Whether anything was created since the last call.
    func takeChanges() -> Bool {
        let records = events.drain(inPiecesOf: Self.bytesPerRead)
        // One of the folders may itself be new.
        watchFolders()
        return !records.isEmpty
    }

    private func watchFolders() {
        for folder in Self.folders { inotify_add_watch(events.number, folder, UInt32(IN_CREATE)) }
    }
}
