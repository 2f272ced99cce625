import Model
import Platform

extension Tags {
    private static let musicBrainzIDs: TagSet = TagSet(tags: [.artistID, .albumArtistID, .workID])
    private static let idLength: Int = 36

    /// The first of these, completed by the others in turn. A value that is there twice counts once.
    init(merging layers: [Tags]) {
        self.init()
        for layer in layers where !layer.isEmpty {
            self = isEmpty ? layer : withoutQuestionMarks(replacedBy: layer).completed(by: layer)
        }
        if mayBeUntidy { self = tidied }
        for layer in layers { marks.formUnion(layer.marks) }
    }

    /// Taggers write `???` where an encoding lacks the letters, and the true text in another kind of tag.
    private func withoutQuestionMarks(replacedBy other: Tags) -> Tags {
        guard packed.contains(UInt8(ascii: "?")) else { return self }
        let lost = filter { $0.value.allSatisfy { $0 == "?" || $0 == " " } }.map(\.tag)
        return keeping(TagSet.all.subtracting(TagSet(tags: lost).intersection(other.present)))
    }

    /// Whether a tag may have one value twice, or has one that is long enough for several ids. Few songs do.
    private var mayBeUntidy: Bool {
        var seen: UInt64 = 0
        var isSuspect = false
        /// The value before, if it was the first of its tag.
        var opening: (tag: UInt8, length: Int)?
        let array = packed.array
        Self.walk(array.span) { raw, range in
            let holdsSeveralIDs = range.count > Self.idLength && Self.musicBrainzIDs.contains(rawTag: raw)
            let isFirst = seen >> raw & 1 == 0
            let isPlainlySecond = opening?.tag == raw && opening?.length != range.count
            isSuspect = isSuspect || holdsSeveralIDs || !(isFirst || isPlainlySecond)
            opening = isFirst ? (raw, range.count) : nil
            seen |= 1 << raw
        }
        return isSuspect
    }

    private var tidied: Tags {
        var seen: [Tag: Set<Bytes>] = [:]
        var result = Tags()
        for (tag, whole) in self {
            // ID3v2.3 has one value for each name, so taggers join ids there.
            let isID = Self.musicBrainzIDs.contains(tag: tag)
            let values = isID ? whole.replacing(";", with: "/").pieces(between: "/").map(\.trimmed) : [whole]
            for value in values where seen[tag, default: []].insert(value).inserted { result.add(tag, value) }
        }
        return result
    }
}
