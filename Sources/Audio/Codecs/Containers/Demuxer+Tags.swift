import FFmpeg
import Model
import Platform
import Text

/// FFmpeg's reading of the tags, for streams and for containers that have no reader here.
extension Demuxer {
    private static let tagsByKey: [Bytes: Tag] = [
        "album-sort": .albumSort, "artist-sort": .artistSort, "title-sort": .titleSort, "sort_album": .albumSort,
        "sort_artist": .artistSort, "sort_album_artist": .albumArtistSort, "sort_name": .titleSort,
        "sort_composer": .composerSort, "author": .artist,
    ]

    var comments: [Comment] { metadata.map { ($0.key, $0.value.fromUnknownEncoding) } }

    var tags: Tags {
        Tags(named: comments.map { (Self.tagsByKey[$0.key.lowercasedASCII]?.protocolName ?? $0.key, $0.value) })
    }

    func offerPictures(to choice: inout PictureChoice) {
        for (data, isFrontCover) in pictures {
            choice.consider { EmbeddedPicture(data: data, declaredType: Bytes(), isFrontCover: isFrontCover) }
        }
    }
}
