import Model

/// Keeps the first front cover that it is offered, or else the first picture.
struct PictureChoice {
    private var best: EmbeddedPicture?

    var picture: Picture? { best?.picture }

    /// Once there is a front cover, no further candidate is loaded.
    mutating func consider(_ load: () throws -> EmbeddedPicture?) rethrows {
        guard best?.isFrontCover != true, let candidate = try load() else { return }
        if best == nil || candidate.isFrontCover { best = candidate }
    }
}
