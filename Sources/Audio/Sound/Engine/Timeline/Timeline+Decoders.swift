import Model

/// The calls that a `DecoderThread` makes.
extension Timeline {
    /// A decoder's buffer, whether its track is current, next or fading out. Nil once it is no longer wanted.
    subscript(buffer id: TrackBuffer.ID) -> TrackBuffer? {
        get {
            if current?.id == id { return current }
            if next?.id == id { return next }
            return crossfade?.outgoing.id == id ? crossfade?.outgoing : nil
        }
        // Edits in place, so that adding a block does not copy the list of blocks.
        _modify {
            if current?.id == id {
                yield &current
            } else if next?.id == id {
                yield &next
            } else if let plan = crossfade?.plan, crossfade?.outgoing.id == id {
                var outgoing = crossfade.take()?.outgoing
                defer { crossfade = outgoing.map { Crossfade(outgoing: $0, plan: plan) } }
                yield &outgoing
            } else {
                var gone: TrackBuffer?
                yield &gone
            }
        }
    }

    /// Storage for a decoder's next block, or nil if it is far enough ahead to sleep.
    mutating func takeStorage(for id: TrackBuffer.ID) -> [Double]? {
        let taken = takenPosition(in: id)
        return self[buffer: id]?.takeStorage(taken: taken)
    }

    mutating func append(_ block: DecodedBlock, streamTags: Tags?, to id: TrackBuffer.ID) {
        let heard = current?.id == id ? clock.time : nil
        self[buffer: id]?.append(block, streamTags: streamTags, heard: heard)
    }

    /// How much of a buffer every output has taken, in that track's own time. Nil while it waits for its turn.
    private func takenPosition(in id: TrackBuffer.ID) -> Double? {
        let takenOfCurrent = slowestPosition ?? clock.time
        if current?.id == id { return takenOfCurrent }
        guard let crossfade, crossfade.outgoing.id == id else { return nil }
        return crossfade.plan.start + takenOfCurrent
    }
}
