import Model
import Platform

/// The embedded pictures that clients are fetching piece by piece. All clients share them, and their limit of size.
@Loop final class RecentPictures {
    private struct Kept {
        let song: URI
        let picture: Picture
        let expiry: Loop.Timer
    }

    /// A client that has not asked for the next piece in this time has probably lost interest.
    private static let timeToKeep: TimeSpan = .seconds(10)
    private static let countLimit: Int = 64

    /// The one that was used last comes last.
    private var kept: [Kept] = []

    func picture(of song: URI) -> Picture? { kept.first { $0.song == song }?.picture }

    func keep(_ picture: Picture, of song: URI) {
        forget(song)
        var isFull: Bool {
            kept.count >= Self.countLimit
                || kept.reduce(picture.data.count) { $0 + $1.picture.data.count } > Picture.sizeLimit
        }
        while isFull, let oldest = kept.first { forget(oldest.song) }
        kept.append(Kept(song: song, picture: picture, expiry: Loop.after(Self.timeToKeep) { self.forget(song) }))
    }

    func forget(_ song: URI) {
        guard let index = kept.firstIndex(where: { $0.song == song }) else { return }
        kept.remove(at: index).expiry.cancel()
    }
}
