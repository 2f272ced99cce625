import Model
import Platform

/// Plays in step in every room that runs a Snapcast client.
///
/// A `SnapcastDevice` on the output's thread encodes the sound and says when it is to be heard. The `SnapcastServer`
/// runs on the loop, and gives each `RoomConnection` its copy.
struct SnapcastDriver: Driver {
    /// The clients apply the volume, so a change is heard at once.
    static let hasMixer: Bool = true
    private static let defaultPort: Int = 1704
    /// Few clients' cards go higher.
    private static let highestRate: Int = 192_000

    /// Nil with `zeroconf "no"`, and if no other machine can reach it.
    let portToAdvertise: UInt16?

    private let codec: SnapcastCodec
    private let mask: AudioFormatMask
    private let server: SnapcastServer

    init(name: Bytes, options: inout OutputOptions) throws {
        let codecName = options.text("codec") ?? "flac"
        guard let codec = SnapcastCodec(rawValue: codecName.text) else {
            throw Failure(.argument, "codec must be flac or pcm, not \"\(codecName)\"")
        }
        self.codec = codec
        // Every client plays this, and a change of format costs a gap.
        options.setDefault("format", to: Bytes(AudioFormat.cd.description))
        mask = try options.format()
        let ports = try OutputPorts(options: &options, defaultPort: Self.defaultPort)
        let isAdvertised = try options.flag("zeroconf") ?? true
        portToAdvertise = isAdvertised ? ports.endpoints.publicPort : nil
        let idleHeader = try codec.makeEncoder(for: Self.format(near: .cd, mask: mask, codec: codec)).header
        server = SnapcastServer(name: name, ports: ports, codec: Bytes(codec.rawValue), idleHeader: idleHeader)
    }

    var rooms: Rooms { server.rooms }

    @Loop func setEnabled(_ isEnabled: Bool, mixer: Mixer) throws {
        if mixer.volume == nil { mixer.noteVolume(100, of: .stream, isFirstReport: true) }
        try server.setEnabled(isEnabled, mixer: mixer)
    }

    func open(_ format: AudioFormat, mixer: Mixer, wakeSignal: WakeSignal) throws -> any Device {
        try server.ports.check()
        return SnapcastDevice(format: Self.format(near: format, mask: mask, codec: codec), codec: codec, server: server)
    }

    /// What clients can play. Where `format` leaves it open, that is stereo at the song's own rate.
    private static func format(near wanted: AudioFormat, mask: AudioFormatMask, codec: SnapcastCodec) -> AudioFormat {
        var format = wanted
        format.channels = AudioFormat.cd.channels
        while format.rate > highestRate { format.rate /= 2 }
        format = mask.applied(to: format)
        let keepsAllBits = format.sample == .int32 && codec == .pcm
        if !keepsAllBits { format.sample = SampleFormat.int16.holds(format.sample) ? .int16 : .int24 }
        return format
    }
}
