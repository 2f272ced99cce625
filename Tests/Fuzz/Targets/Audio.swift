import Model
import Platform
import Text

@testable import Codecs

extension FuzzTarget {
    static let audioTargets = [
        FuzzTarget("mp3") { try read($0, with: MPEGCodec()) },
        FuzzTarget("lyrics") { check(try Lyrics(file: $0)) },
        FuzzTarget("flac") { try read($0, with: FLACCodec()) },
        FuzzTarget("ogg") { input in
            // `metadata` would spend its time in the decoding libraries.
            let file = try audioFile(input)
            let stream = try OggStream(in: file.source, at: file.contentStart)
            _ = try? stream.audioHash(frameCount: nil)
            _ = try? stream.lastPosition(in: file.source, range: 0..<file.source.size)
            _ = try? OggCodec.all[0].picture(of: file)
            _ = try? OggCodec.all[0].comments(of: file)
            return try stream.comments().map { try isTagged($0.tagsAndCueSheet().tags) } ?? false
        },
        // MP4, ASF, RIFF, AIFF, DSD and Musepack, up to where FFmpeg takes over.
        FuzzTarget("containers") { input in
            let file = try audioFile(input)
            let locator = try TagLocator(of: file)
            var choice = PictureChoice()
            try? locator.offerPictures(to: &choice)
            _ = try? locator.audio.map(file.source.sampledHash)
            _ = try? locator.loudness()
            return isTagged(try locator.tags())
        },
    ]
}

/// A file in memory that is read in pages, as one on disk is.
private func audioFile(_ content: Bytes) throws -> AudioFile {
    try AudioFile(name: "song", source: ByteSource(size: content.count) { content.part(from: $0, count: $1) })
}

private func read(_ content: Bytes, with codec: any Codec) throws -> Bool {
    let file = try audioFile(content)
    _ = try? codec.picture(of: file)
    _ = try? Loudness(comments: codec.comments(of: file), id3: file.leadingTags)
    for lyrics in (try? codec.framedLyrics(of: file)) ?? [] { _ = check(lyrics) }
    let metadata = try codec.metadata(of: file)
    precondition(metadata.duration ?? .zero >= .zero)
    return isTagged(metadata.tags)
}

/// Each line must fit into a reply. Tells whether there are any words.
private func check(_ lyrics: Lyrics) -> Bool {
    precondition(lyrics.lines.allSatisfy { $0.text.isPrintable(limit: Tags.valueLimit) })
    let starts = lyrics.lines.compactMap(\.start)
    precondition(starts == starts.sorted() && starts.first ?? .zero >= .zero)
    return !lyrics.isEmpty
}

private func isTagged(_ tags: Tags) -> Bool {
    check(tags)
    return !tags.isEmpty
}
