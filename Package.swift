// swift-tools-version: 6.2
import PackageDescription

let swiftSettings: [SwiftSetting] = [
    // An async function runs on its caller's actor, so no request ever hops to the global pool.
    .enableUpcomingFeature("NonisolatedNonsendingByDefault"),
    // A file sees the members of only those modules that it imports itself.
    .enableUpcomingFeature("MemberImportVisibility"),
    // The run-time checks of class properties cost a tenth of a large reply; debug builds keep them.
    .unsafeFlags(["-enforce-exclusivity=unchecked"], .when(configuration: .release)),
]

/// One of Debian's C libraries.
func library(_ name: String, pkgConfig: String? = nil) -> Target {
    .systemLibrary(name: name, path: "Sources/C/\(name)", pkgConfig: pkgConfig)
}

/// A Swift module, named after the last part of its path below `Sources`.
func module(_ path: String, uses dependencies: [Target.Dependency]) -> Target {
    let name = String(path.split(separator: "/").last ?? "")
    return .target(
        name: name, dependencies: dependencies, path: "Sources/\(path)", swiftSettings: swiftSettings,
        plugins: ["ImportCheck"])
}

func program(_ name: String, at path: String, uses dependencies: [Target.Dependency]) -> Target {
    .executableTarget(
        name: name, dependencies: dependencies, path: path, swiftSettings: swiftSettings,
        // The installed program must run without the toolchain; it also starts faster and is smaller in memory.
        linkerSettings: [.unsafeFlags(["-static-stdlib"], .when(configuration: .release))], plugins: ["ImportCheck"])
}

func tests(_ name: String, uses dependencies: [Target.Dependency]) -> Target {
    .testTarget(name: name, dependencies: dependencies, plugins: ["ImportCheck"])
}

/// The fuzz targets are a test, so that they keep compiling, and a program only when scripts/fuzz builds them.
func fuzzTargets(uses dependencies: [Target.Dependency]) -> Target {
    guard Context.environment["NIGHTJAR_FUZZ"] != nil else {
        return .testTarget(
            name: "FuzzTests", dependencies: dependencies, path: "Tests/Fuzz",
            exclude: ["Fuzzer.swift", "make_seeds.py"], plugins: ["ImportCheck"])
    }
    return .executableTarget(
        name: "Fuzzer", dependencies: dependencies, path: "Tests/Fuzz", exclude: ["SeedTests.swift", "make_seeds.py"],
        // The default linker crashes on instrumented code.
        linkerSettings: [.unsafeFlags(["-use-ld=lld"])])
}

// Each target lists every module that it imports; ImportCheck fails the build on any other import.
let package = Package(
    name: "nightjar",
    targets: [
        .plugin(name: "ImportCheck", capability: .buildTool(), path: "Sources/Build/ImportCheck"),

        .target(name: "CLinux", path: "Sources/C/CLinux"),
        library("CSQLite"),
        library("CICU"),
        library("CPCRE2"),
        library("CExpat"),
        library("CURIParser"),
        library("CAvahi"),
        library("CMpg123"),
        library("CXiph", pkgConfig: "opusfile"),
        library("CFFmpeg"),
        library("CPulse"),
        library("CALSA"),
        library("CSoxr"),
        library("CEbur128"),
        library("CZlib"),
        library("CMicroHTTP"),
        library("CSystemd"),
        library("CCurl"),
        library("CYAJL"),
        library("CXML", pkgConfig: "libxml-2.0"),
        library("CMD"),

        module("Base/Platform", uses: ["CLinux"]),
        module("Base/SQLite", uses: ["CSQLite", "Platform"]),
        module("Base/Text", uses: ["CICU", "CMD", "CPCRE2", "Platform"]),
        module("Base/Compression", uses: ["CZlib", "Platform"]),
        module("Base/Model", uses: ["Platform", "Text"]),
        module("Base/PlaylistFormats", uses: ["CExpat", "CURIParser", "Model", "Platform", "Text"]),
        module("Base/HTTP", uses: ["CMicroHTTP", "Platform"]),
        module("Base/HTTPClient", uses: ["CCurl", "Platform"]),
        module("Base/JSON", uses: ["CYAJL", "Platform"]),
        module("Base/XML", uses: ["CXML", "Platform"]),
        module("Base/DBus", uses: ["CSystemd", "Platform"]),
        module("Base/Systemd", uses: ["CSystemd", "Platform"]),

        module("Audio/FFmpeg", uses: ["CFFmpeg", "Model", "Platform"]),
        module(
            "Audio/Sound",
            uses: ["CALSA", "CPulse", "CSoxr", "Codecs", "FFmpeg", "HTTP", "JSON", "Model", "Platform", "Text"]),
        module(
            "Audio/Codecs",
            uses: ["CEbur128", "CMpg123", "CXiph", "FFmpeg", "Model", "Platform", "PlaylistFormats", "Text"]),

        module("Storage/Repositories", uses: ["Model", "Platform", "SQLite", "Text"]),
        module("Storage/DataFiles", uses: ["Model", "Platform", "Repositories", "SQLite"]),

        module("Domain/UserData", uses: ["DataFiles", "Model", "Platform", "Repositories", "SQLite"]),
        module("Domain/Sources", uses: ["Codecs", "Model", "Platform", "PlaylistFormats", "Text"]),
        module("Domain/Catalog", uses: ["DataFiles", "Model", "Platform", "Repositories", "SQLite", "Text"]),
        module(
            "Domain/Scanning",
            uses: [
                "Codecs", "DataFiles", "Model", "Platform", "PlaylistFormats", "Repositories", "SQLite", "Sources",
                "Text", "UserData",
            ]),
        module(
            "Domain/Playlists", uses: ["Catalog", "Codecs", "Model", "Platform", "PlaylistFormats", "Sources", "Text"]),
        module("Domain/Artwork", uses: ["Catalog", "Codecs", "FFmpeg", "Model", "Platform", "Sources"]),
        module("Domain/Streaming", uses: ["Model", "Platform", "Sound", "Sources"]),
        module("Domain/Offline", uses: ["DataFiles", "Model", "Platform", "Repositories", "Sources"]),
        module(
            "Domain/Measuring",
            uses: ["Codecs", "DataFiles", "Model", "Platform", "Repositories", "SQLite", "Sources", "UserData"]),
        module("Domain/Playback", uses: ["Model", "Platform", "Repositories", "Sound", "UserData"]),
        module("Domain/Scrobbling", uses: ["HTTPClient", "JSON", "Model", "Platform", "Text", "UserData"]),
        module("Domain/Takeover", uses: ["Compression", "Model", "Platform", "Repositories", "SQLite", "UserData"]),

        module(
            "Service/Services",
            uses: [
                "Artwork", "Catalog", "Codecs", "DataFiles", "Measuring", "Model", "Offline", "Platform", "Playback",
                "PlaylistFormats", "Playlists", "Scanning", "Scrobbling", "Sound", "Sources", "Streaming", "Text",
                "UserData",
            ]),

        module(
            "FrontDoors/MPD",
            uses: [
                "Artwork", "Catalog", "Model", "Offline", "Platform", "Playback", "Playlists", "Scanning", "Services",
                "Text",
                "UserData",
            ]),
        .target(
            name: "WebPage", path: "Sources/FrontDoors/WebPage",
            exclude: ["public", "tsconfig.worker.json", "worker-globals.d.ts"]),
        module("FrontDoors/SongDelivery", uses: ["HTTP", "Platform", "Streaming"]),
        module(
            "FrontDoors/Subsonic",
            uses: [
                "Artwork", "Catalog", "HTTP", "JSON", "Model", "Platform", "Playback", "Services", "SongDelivery",
                "Streaming", "Text", "XML",
            ]),
        module(
            "FrontDoors/Web",
            uses: [
                "Artwork", "HTTP", "MPD", "Model", "Platform", "Services", "SongDelivery", "Streaming", "Subsonic",
                "Text", "WebPage",
            ]),
        module("FrontDoors/MPRIS", uses: ["Artwork", "DBus", "Model", "Platform", "Playback", "Services"]),
        module("FrontDoors/Discovery", uses: ["CAvahi", "Platform", "Text"]),

        module("App/Configuration", uses: ["Model", "Platform", "Text"]),
        program(
            "nightjar", at: "Sources/App/nightjar",
            uses: [
                "Configuration", "DataFiles", "Discovery", "HTTP", "MPD", "MPRIS", "Model", "Platform", "Services",
                "Sound",
                "Systemd", "Takeover", "Text", "UserData", "Web",
            ]),
        program("TagReaderBenchmark", at: "benchmarks/tag-readers/Nightjar", uses: ["Codecs", "Model", "Platform"]),

        tests("BaseTests", uses: ["Model", "Platform", "PlaylistFormats", "Text"]),
        tests("CodecsTests", uses: ["Codecs", "Model", "Platform"]),
        tests("SoundTests", uses: ["Model", "Platform", "Sound"]),
        tests("StorageTests", uses: ["Model", "Platform", "Repositories", "SQLite"]),
        tests(
            "CatalogTests",
            uses: ["Catalog", "DataFiles", "Model", "Platform", "Repositories", "SQLite", "Text"]),
        tests("ScanningTests", uses: ["Model", "Platform", "Repositories", "Scanning", "Sources"]),
        tests("PlaybackTests", uses: ["Model", "Platform", "Playback", "Repositories", "Sound"]),
        tests("TakeoverTests", uses: ["Model", "Platform", "SQLite", "Takeover"]),
        tests("MPDTests", uses: ["MPD", "Model", "Platform"]),
        tests("ConfigurationTests", uses: ["Configuration", "Model", "Platform", "Text"]),
        fuzzTargets(uses: [
            "Codecs", "Configuration", "HTTP", "MPD", "Model", "Platform", "PlaylistFormats", "Repositories",
            "Sound", "Subsonic", "Takeover", "Text",
        ]),
    ]
)
