// swift-tools-version: 6.2
import PackageDescription

let swiftSettings: [SwiftSetting] = [
    // An async function runs on its caller's actor, so no request ever hops to the global pool.
    .enableUpcomingFeature("NonisolatedNonsendingByDefault"),
    // The run-time checks of class properties cost a tenth of a large reply; debug builds keep them.
    .unsafeFlags(["-enforce-exclusivity=unchecked"], .when(configuration: .release)),
]

func library(_ name: String, pkgConfig: String? = nil) -> Target {
    .systemLibrary(name: name, path: "Sources/C/\(name)", pkgConfig: pkgConfig)
}

func module(_ path: String, uses dependencies: [Target.Dependency]) -> Target {
    let name = String(path.split(separator: "/").last ?? "")
    return .target(name: name, dependencies: dependencies, path: "Sources/\(path)", swiftSettings: swiftSettings)
}

/// The fuzz targets are a test, so that they keep compiling, and a program only when scripts/fuzz builds them.
func fuzzTargets(uses dependencies: [Target.Dependency]) -> Target {
    guard Context.environment["NIGHTJAR_FUZZ"] != nil else {
        return .testTarget(
            name: "FuzzTests", dependencies: dependencies, path: "Tests/Fuzz",
            exclude: ["Fuzzer.swift", "make_seeds.py"])
    }
    return .executableTarget(
        name: "Fuzzer", dependencies: dependencies, path: "Tests/Fuzz", exclude: ["SeedTests.swift", "make_seeds.py"],
        // The default linker crashes on instrumented code.
        linkerSettings: [.unsafeFlags(["-use-ld=lld"])])
}

let package = Package(
    name: "nightjar",
    targets: [
        .target(name: "CLinux", path: "Sources/C/CLinux"),
        library("CSQLite"),
        library("CICU"),
        library("CPCRE2"),
        library("CAvahi"),
        library("CMpg123"),
        library("CXiph", pkgConfig: "opusfile"),
        library("CFFmpeg"),
        library("CPulse"),
        library("CALSA"),
        library("CSoxr"),
        library("CZlib"),
        library("CMicroHTTP"),
        library("CSystemd"),

        module("Base/Platform", uses: ["CLinux"]),
        module("Base/SQLite", uses: ["Platform", "CSQLite"]),
        module("Base/Text", uses: ["Platform", "CICU", "CPCRE2"]),
        module("Base/Compression", uses: ["Platform", "CZlib"]),
        module("Base/Model", uses: ["Text"]),
        module("Base/HTTP", uses: ["Platform", "CMicroHTTP"]),
        module("Base/DBus", uses: ["Platform", "CSystemd"]),

        module("Audio/FFmpeg", uses: ["Model", "CFFmpeg"]),
        module("Audio/Codecs", uses: ["Model", "FFmpeg", "CMpg123", "CXiph"]),
        .testTarget(name: "CodecsTests", dependencies: ["Codecs"]),
        .executableTarget(
            name: "TagReaderBenchmark", dependencies: ["Codecs"], path: "benchmarks/tag-readers/Nightjar"),
        module("Audio/Sound", uses: ["Codecs", "CPulse", "CALSA", "CSoxr"]),
        module("Storage/Repositories", uses: ["Model", "SQLite"]),
        module("Domain/Library", uses: ["Repositories", "Codecs", "FFmpeg"]),
        module("Domain/Playback", uses: ["Library", "Sound"]),
        module("Domain/Takeover", uses: ["Library", "Compression"]),
        .testTarget(name: "TakeoverTests", dependencies: ["Takeover"]),
        module("Protocol/Wire", uses: ["Model"]),
        module("Protocol/Commands", uses: ["Wire", "Playback"]),
        module("FrontDoors/Server", uses: ["Commands"]),
        module("FrontDoors/Discovery", uses: ["Text", "CAvahi"]),
        .target(name: "WebPage", path: "Sources/FrontDoors/WebPage", exclude: ["public"]),
        module("FrontDoors/Web", uses: ["Commands", "HTTP", "WebPage"]),
        module("FrontDoors/MPRIS", uses: ["Commands", "DBus"]),
        .executableTarget(
            name: "nightjar", dependencies: ["Configuration", "Takeover", "Server", "Discovery", "Web", "MPRIS"],
            path: "Sources/App/nightjar",
            swiftSettings: swiftSettings,
            // The installed program must run without the toolchain; it also starts faster and is smaller in memory.
            linkerSettings: [.unsafeFlags(["-static-stdlib"], .when(configuration: .release))]),
        module("App/Configuration", uses: ["Model"]),
        .testTarget(name: "ConfigurationTests", dependencies: ["Configuration"]),
        .testTarget(name: "BaseTests", dependencies: ["Text"]),
        .testTarget(name: "WireTests", dependencies: ["Wire"]),
        .testTarget(name: "LibraryTests", dependencies: ["Playback"]),
        .testTarget(name: "PlaybackTests", dependencies: ["Playback"]),
        .testTarget(name: "SoundTests", dependencies: ["Sound"]),
        fuzzTargets(uses: ["Wire", "Configuration", "Takeover"]),
    ]
)
