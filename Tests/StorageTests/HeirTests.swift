import Model
import Platform
import Repositories
import Testing

struct HeirTests {
    /// The creation time is unknown, which is zero, in user data of format 1 and on some file systems.
    @Test(arguments: [(5, 5, "same"), (0, 5, "same"), (5, 0, "same"), (4, 5, "oldest")])
    func theStickerOfASongInTheHeirsOwnFileCounts(created: Int, heirCreated: Int, expected: String) throws {
        let database = try UserDataSchema.open(":memory:")
        let identities = IdentityRepository(database)
        let stickers = StickerRepository(database)
        func song(_ name: Bytes, inode: Int, created: Int) throws -> SongID {
            let file = FileSignature(audioHash: 1, tagsHash: 1, stamp: 1, inode: inode, created: created)
            return try identities.create(uri: URI(name), added: 1, signature: file)
        }
        let oldest = try song("oldest", inode: 1, created: 1)
        let same = try song("same", inode: 2, created: created)
        let heir = try song("heir", inode: 2, created: heirCreated)
        for id in [oldest, same] {
            let missing = try #require(try identities.identity(id))
            try stickers.set("note", to: missing.uri.bytes, on: .song(id))
            try identities.markMissing(id, from: missing.uri)
            _ = try HeirRepository(database).setHeir(of: missing, to: heir)
        }
        #expect(try stickers.value(of: "note", on: .song(heir))?.text == expected)
    }
}
