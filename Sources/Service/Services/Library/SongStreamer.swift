import Model
import Platform
import Streaming

/// Sending songs of the library to a device that plays them itself.
public struct SongStreamer: Service {
    public nonisolated static let permission: Permissions = .read

    private let grant: Grant

    public init(_ grant: Grant) { self.grant = grant }

    /// That of the song when no other form is asked for.
    public func mediaType(of song: Song) -> Bytes { OriginalForm(of: song).mediaType }

    /// As `SongStreams.open`.
    public func open(
        _ id: SongID, as request: StreamRequest, breakOff: @escaping @Loop () -> Void,
        send: (SongStream) async throws -> Void
    ) async throws {
        let song = try ShelfReader(grant).song(id)
        do {
            try await grant.caller.backend.songStreams.open(song, as: request, breakOff: breakOff, send: send)
        } catch let error as SystemError where error.isMissingFile {
            throw Failure(.missing, "The song's file is gone, or its disk is away")
        } catch let error where !(error is Failure || error is SystemError || error is CancellationError) {
            // A decoder's errors do not name their file.
            Log.warnOnce("cannot transcode \(song.uri): \(error)")
            throw Failure(.system, "The song cannot be transcoded: \(error)")
        }
    }
}
