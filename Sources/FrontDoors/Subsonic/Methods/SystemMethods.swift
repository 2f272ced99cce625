import Catalog
import Model
import Platform
import Services

/// What an app asks as it logs in, and scans.
enum SystemMethods {
    /// The one method that needs no key.
    static let extensionsMethod: Bytes = "getOpenSubsonicExtensions"

    private static let extensions: [Bytes] = ["apiKeyAuthentication", "formPost", "songLyrics", "transcodeOffset"]
    /// All sources are one music folder, in which the named ones are top folders.
    private static let musicFolderID: Int = 1
    private static let roles: [(name: StaticString, isGiven: Bool)] = [
        ("scrobblingEnabled", true), ("streamRole", true), ("downloadRole", true), ("playlistRole", true),
        ("jukeboxRole", true), ("commentRole", true), ("adminRole", false), ("settingsRole", false),
        ("uploadRole", false), ("coverArtRole", false), ("podcastRole", false), ("shareRole", false),
        ("videoConversionRole", false),
    ]

    static let all: [Method] = [
        Method("ping") { _ in },
        Method("getLicense") { $0.reply.open("license").flag("valid", true) },
        Method("tokenInfo") { $0.reply.open("tokenInfo").text("username", $0.userName) },
        Method("getUser", .query, showUser),
        Method("getMusicFolders") { call in
            let document = call.reply.open("musicFolders")
            document.list("musicFolder", [musicFolderID]) { id in
                document.integer("id", id)
                document.text("name", FolderMethods.rootName)
            }
        },
        Method("getScanStatus", .query, showScanStatus),
        Method("startScan", .change) { call in
            let rereadsAll = try call.parameters.flag("fullScan") ?? false
            _ = try call.use(LibraryUpdater.self).update(.root, rereadingAll: rereadsAll)
            try await showScanStatus(call)
        },
        // Apps ask for these as they sync, and this server has none.
        emptyList("getInternetRadioStations", "internetRadioStations", of: "internetRadioStation"),
        emptyList("getPodcasts", "podcasts", of: "channel"),
        emptyList("getNewestPodcasts", "newestPodcasts", of: "episode"),
        emptyList("getShares", "shares", of: "share"),
    ]

    @Loop static func listExtensions(in reply: Reply) {
        let document = reply.envelope()
        document.list("openSubsonicExtensions", extensions) { name in
            document.text("name", name)
            document.list("versions", numbers: [1])
        }
    }

    private static func emptyList(_ method: Bytes, _ payload: StaticString, of item: StaticString) -> Method {
        Method(method) { $0.reply.open(payload).openList(item) }
    }

    @Loop private static func showUser(_ call: Call) throws {
        let asked = call.parameters.text("username") ?? call.userName
        guard asked.lowercasedASCII == call.userName.lowercasedASCII else {
            throw Refusal(.notAuthorized, "An app may ask only about its own name")
        }
        let document = call.reply.open("user")
        document.text("username", call.userName)
        for role in roles { document.flag(role.name, role.isGiven) }
        document.list("folder", numbers: [musicFolderID])
    }

    @Loop private static func showScanStatus(_ call: Call) async throws {
        let isScanning = try call.use(SourceReader.self).runningScan != nil
        let count = try await call.use(LibraryReader.self).count(.everything)
        let document = call.reply.open("scanStatus")
        document.flag("scanning", isScanning)
        document.long("count", count.songs)
    }
}
