import Model
import Platform
import Repositories
import Testing

@testable import Scanning

struct IdentityMatcherTests {
    @Test(arguments: ["old/1.flac", "between/1.flac"] as [URI])
    func aFileThatWasReadBeforeAndAfterAMoveIsTheSongWhereItIsNow(firstSeen: URI) throws {
        let identities = IdentityRepository(try UserDataSchema.open(":memory:"))
        let signature = FileSignature(audioHash: 7, tagsHash: 8, stamp: 9, inode: 10)
        let id = try identities.create(uri: "old/1.flac", added: 0, signature: signature)
        var matcher = IdentityMatcher(
            files: [firstSeen, "new/2.flac"].map { .init(uri: $0, signature: signature) })
        try matcher.gatherClaims(from: identities, highestKnownID: id)
        let matches = matcher.match(vacantURIs: matcher.urisToCheck.subtracting(["new/2.flac"]))
        #expect(matches.map { $0?.id } == [nil, id])
    }
}
