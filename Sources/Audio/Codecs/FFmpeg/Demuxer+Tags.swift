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

    func comments(text: TextDecoder) -> [Comment] {
        metadata.map { Comment(key: $0.key, value: text.decode($0.value)) }
    }

    func tags(text: TextDecoder) -> Tags {
        let renamed = comments(text: text).map { comment in
            Comment(key: Self.tagsByKey[comment.key.lowercasedASCII]?.protocolName ?? comment.key, value: comment.value)
        }
        return Tags(merging: [Tags(named: renamed)])
    }

    func offerPictures(to choice: inout PictureChoice) {
        for (data, isFrontCover) in pictures {
            choice.consider { EmbeddedPicture(data: data, isFrontCover: isFrontCover) }
        }
    }
}
