import Model

/// What follows from songs that move, vanish and return.
extension PlayerState {
    mutating func apply(_ scanned: LibraryChanges) {
        hide(songs: scanned.removed)
        guard !scanned.altered.isEmpty else { return }
        queue.reveal { scanned.altered.contains($0.songID) }
        queue.refresh(songs: scanned.altered)
        if let entry = playing?.entry, scanned.altered.contains(entry.songID) {
            sparedEntry = nil
            reopenPausedSong(isPaused: true)
        }
        // The cued song may have moved, so it is looked up again.
        cued = nil
        commands.append(.setNext(nil))
        cueSuccessor()
    }

    /// As in MPD, a song that is sounding may finish although its file is gone.
    mutating func hide(songs vanished: Set<SongID>) {
        guard !vanished.isEmpty else { return }
        if let entry = playing?.entry, vanished.contains(entry.songID) { sparedEntry = entry.id }
        queue.hide { [sparedEntry] in vanished.contains($0.songID) && $0.id != sparedEntry }
    }

    mutating func hideSparedEntryIfLeft() {
        guard let spared = sparedEntry, spared != playing?.entry.id else { return }
        sparedEntry = nil
        queue.hide { $0.id == spared }
    }
}
