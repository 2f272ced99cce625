import FFmpeg
import Model
import Platform
import Text

/// FFmpeg's reading of the tags, for streams and for containers that have no reader here.
extension Demuxer {
    /// The names that FFmpeg has of its own for some tags.
    private static let tagsByKey: [Bytes: Tag] = [
        "album-sort": .albumSort, "artist-sort": .artistSort, "title-sort": .titleSort, "sort_album": .albumSort,
        "sort_artist": .artistSort, "sort_album_artist": .albumArtistSort, "sort_name": .titleSort,
        "sort_composer": .composerSort, "author": .artist,
    ]

    var comments: [Comment] { metadata.map { Comment(key: $0.key, value: $0.value.fromUnknownEncoding) } }

    var tags: Tags {
        let renamed = comments.map { comment in
            Comment(key: Self.tagsByKey[comment.key.lowercasedASCII]?.protocolName ?? comment.key, value: comment.value)
        }
        return Tags(named: renamed)
    }

    func offerPictures(to choice: inout PictureChoice) {
        for (data, isFrontCover) in pictures {
            choice.consider { EmbeddedPicture(data: data, isFrontCover: isFrontCover) }
        }
    }
}
