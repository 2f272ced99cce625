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
        if let cued, scanned.altered.contains(cued.entry.songID) { reopen(cued) }
        cueSuccessor()
    }

    mutating func follow(_ map: AlbumMap) {
        albums = map
        queue.follow(map)
        cueSuccessor()
    }

    /// The cued song may have moved. It keeps its token, since the engine may have joined it on already.
    private mutating func reopen(_ track: LoadedTrack) {
        guard let song = try? lookUpSong(track.entry.reference).limited(to: track.entry.range) else { return }
        cued = LoadedTrack(token: track.token, entry: track.entry, song: song)
        commands.append(.setNext(cued))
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
