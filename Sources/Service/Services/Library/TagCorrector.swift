import Catalog
import Model
import Platform
import Scanning
import Sources
import Text
import UserData

/// Correcting the tags of songs. The files are never written.
public struct TagCorrector: Service {
    /// The songs to correct.
    public enum Subject: Sendable {
        /// A song, or all songs below a folder.
        case uri(URI)
        case filter(Filter)
    }

    public nonisolated static let permission: Permissions = .admin

    private let caller: Caller
    private var backend: Backend { caller.backend }

    public init(_ grant: Grant) { caller = grant.caller }

    /// The value takes the place of all that the tag has. An empty one takes the tag away.
    public func set(_ tag: Tag, to value: Bytes, in subject: Subject) async throws {
        guard backend.settings.library.tags.contains(tag: tag) else {
            throw Failure(.argument, "metadata_to_use leaves out \(tag.protocolName)")
        }
        guard value.isPrintable(limit: Tags.valueLimit) else {
            throw Failure(.argument, "A tag must be one line of UTF-8, of at most \(Tags.valueLimit) bytes")
        }
        guard value.trimmed.isEmpty || !Tags([(tag, value)]).isEmpty else {
            throw Failure(.argument, "\"\(value)\" cannot be a value of \(tag.protocolName)")
        }
        try await backend.corrections.set(tag, to: value.trimmed, in: songs(of: subject))
        await backend.scans.applyCorrections()
    }

    /// Goes back to what the files say, for one tag or for all.
    public func reset(_ tag: Tag?, in subject: Subject) async throws {
        try await backend.corrections.reset(tag, in: songs(of: subject))
        await backend.scans.applyCorrections()
    }

    private func songs(of subject: Subject) async throws -> [SongID] {
        switch subject {
        case .uri(let uri): try await songs(at: uri)
        case .filter(let filter): try await backend.catalog.findIDs(SongQuery(filter: filter))
        }
    }

    private func songs(at uri: URI) async throws -> [SongID] {
        guard case .library(let uri) = try caller.location(of: uri) else {
            throw Failure(.argument, "Only songs of the library can be corrected")
        }
        let tracks = try await backend.catalog.read { try $0.cueTracks(of: uri) }
        do {
            return try await backend.catalog.songIDs(at: uri) + tracks
        } catch let failure as Failure where failure == .noSuchDirectory {
            throw Failure(.missing, "No such song or directory")
        }
    }
}
