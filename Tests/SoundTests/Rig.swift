import Glibc
import Model
import Platform
import Testing

@testable import Sound

/// What a test waited for did not happen.
struct TimedOut: Error {
    static let limit: TimeSpan = .seconds(30)

    let waitingFor: String
}

func until(_ what: String, _ condition: () throws -> Bool) async throws {
    let deadline = Instant.now + TimedOut.limit
    while try !condition() {
        guard Instant.now < deadline else { throw TimedOut(waitingFor: what) }
        try await Task.sleep(for: .milliseconds(10))
    }
}

func output(_ type: Bytes, _ options: [Bytes: Bytes] = [:]) throws -> Output {
    try Output(OutputSettings(type: type, name: "test", options: options, origin: "test.conf:3"))
}

/// A FLAC file of seeded stereo noise. No sample is zero, so silence in a recording is never the song's.
struct Noise {
    let path: String
    let samples: [Int32]

    func track(_ token: TrackToken, range: TimeRange = .whole, tags: Tags = Tags()) -> Track {
        Track(token: token, range: range, tags: tags) { [path] in .file(FilePath(Bytes(path))) }
    }
}

/// An engine, its events, and a folder and programs that go away with it.
final class Rig {
    let folder = "/tmp/nightjar-sound-\(UInt64.random(in: 0...UInt64.max))"
    let engine: Engine
    private let log = Locked<[Engine.Event]>([])
    private var children: Set<pid_t> = []
    private var seed: UInt64 = 1
    private var sinkBits = 16

    init() throws {
        try Files.makeFolders(FilePath(Bytes(folder)))
        engine = Engine { [log] event in log.withLock { $0.append(event) } }
    }

    deinit {
        engine.shutDown()
        killPrograms()
        Files.removeTree(FilePath(Bytes(folder)))
    }

    var events: [Engine.Event] { log.value }
    var elapsed: Double { engine.progress?.elapsed.seconds ?? -1 }

    var hasLostOutputs: Bool { events.contains { if case .outputsLost = $0 { true } else { false } } }
    var failedToken: TrackToken? { if case .failed(let token, _) = events.last { token } else { nil } }

    func wait(for event: Engine.Event) async throws { try await until("\(event)") { events.contains(event) } }

    func noise(frames: Int, rate: Int = 44100, bits: Int = 16) async throws -> Noise {
        var samples: [Int32] = []
        var raw: [UInt8] = []
        for _ in 0..<2 * frames {
            seed = seed &* 6_364_136_223_846_793_005 &+ 1_442_695_040_888_963_407
            let value = Int32(truncatingIfNeeded: seed >> 32) >> (32 - bits)
            let sample = value == 0 ? 1 : value
            samples.append(sample)
            for byte in 0..<bits / 8 { raw.append(UInt8(truncatingIfNeeded: sample >> (8 * byte))) }
        }
        let path = "\(folder)/\(seed)"
        try Files.replace(FilePath(Bytes(path)), with: Bytes(raw))
        let format = "--force-raw-format --endian=little --sign=signed --channels=2 --bps=\(bits) --sample-rate=\(rate)"
        try #require(await run("flac -s \(format) -o \(path).flac \(path)") != nil)
        return Noise(path: path + ".flac", samples: samples)
    }

    // MARK: Programs

    @discardableResult
    private func start(_ command: String) throws -> pid_t {
        let environment = [
            "PATH=\(Process.environment("PATH") ?? "")", "HOME=\(folder)", "XDG_RUNTIME_DIR=\(folder)",
            "PULSE_SERVER=\(server)", "DBUS_SESSION_BUS_ADDRESS=unix:path=\(folder)/bus",
            "DBUS_SYSTEM_BUS_ADDRESS=unix:path=\(folder)/bus", "LC_ALL=C.UTF-8",
        ].map { (text: String) in strdup(text) }
        let arguments = ["sh", "-c", "exec \(command) 2>>\(folder)/errors"].map { (text: String) in strdup(text) }
        defer { for text in environment + arguments { free(text) } }
        var child: pid_t = 0
        try #require(posix_spawn(&child, "/bin/sh", nil, nil, arguments + [nil], environment + [nil]) == 0)
        children.insert(child)
        return child
    }

    /// What the command printed, or nil if it failed.
    func run(_ command: String) async throws -> String? {
        let child = try start("\(command) >\(folder)/printed")
        var status: Int32 = 0
        try await until(command) { waitpid(child, &status, WNOHANG) == child }
        children.remove(child)
        return status == 0 ? contents(of: "printed").text : nil
    }

    private func contents(of name: String) -> Bytes {
        (try? Files.read(FilePath("\(folder)/\(name)"), limit: 1 << 28)) ?? ""
    }

    func wait(for command: String, toPrint matches: (String) -> Bool) async throws {
        let deadline = Instant.now + TimedOut.limit
        while try await run(command).map(matches) != true {
            guard Instant.now < deadline else { throw TimedOut(waitingFor: command) }
        }
    }

    func killPrograms() {
        for child in children { kill(child, SIGKILL) }
        for child in children { waitpid(child, nil, 0) }
        children = []
    }

    // MARK: PulseAudio

    var server: String { "unix:\(folder)/pulse.sock" }

    func pulse() throws -> Output { try output("pulse", ["server": Bytes(server)]) }

    /// Starts a server with a null sink, and records it. Without `norewinds` the recording misses the start.
    func startPulse(rate: Int = 44100, bits: Int = 16) async throws {
        sinkBits = bits
        for stale in ["pulse.sock", "recording"] { try? Files.remove("\(folder)/\(stale)") }
        try start(
            """
            pulseaudio -n --daemonize=no --exit-idle-time=-1 --use-pid-file=no --disable-shm \
            -L 'module-null-sink sink_name=t format=s\(bits)le rate=\(rate) channels=2 norewinds=1' \
            -L 'module-native-protocol-unix socket=\(folder)/pulse.sock auth-anonymous=1'
            """)
        try await wait(for: "pactl info") { $0.contains("Default Sink: t") }
        try start("parec -d t.monitor --raw --format=s\(bits)le --rate=\(rate) --latency-msec=50 >\(folder)/recording")
        try await until("the recording") { !recorded.isEmpty }
    }

    private var recorded: Bytes { contents(of: "recording") }

    /// Waits until the sound has stopped, and returns it without the silence around it.
    func recording() async throws -> [Int32] {
        let mark = recorded.count
        let silence = Bytes([UInt8](repeating: 0, count: 40000))
        try await until("silence") { recorded.part(from: mark).hasSuffix(silence) }
        let samples = recorded.array.withUnsafeBytes { raw in
            sinkBits == 16 ? raw.bindMemory(to: Int16.self).map(Int32.init) : Array(raw.bindMemory(to: Int32.self))
        }
        guard let first = samples.firstIndex(where: { $0 != 0 }), let last = samples.lastIndex(where: { $0 != 0 })
        else { return [] }
        return Array(samples[first...last])
    }
}

/// Compares without printing a hundred thousand numbers.
func expectSame(
    _ heard: some Collection<Int32>, _ wanted: some Collection<Int32>, at place: SourceLocation = #_sourceLocation
) {
    let heardCount = heard.count
    let wantedCount = wanted.count
    let matching = zip(heard, wanted).prefix { $0 == $1 }.count
    #expect(heardCount == wantedCount, sourceLocation: place)
    #expect(matching == wantedCount, sourceLocation: place)
}
