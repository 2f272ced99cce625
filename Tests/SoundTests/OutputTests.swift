import Model
import Platform
import Testing

@testable import Sound

@Suite struct OutputTests {
    @Test func mixersFollowTheType() throws {
        #expect(try output("null").volume == nil)
        #expect(try output("pulse", ["mixer_type": "none"]).volume == nil)
        #expect(try output("pulse").volume == nil && output("pulse").canSetVolume)
        let software = try output("null", ["mixer_type": "software"])
        let silent = try output("null", ["mixer_type": "null"])
        #expect(software.mixer.softwareGain == 1)
        software.setVolume(50)
        silent.setVolume(50)
        #expect(software.volume == 50 && software.mixer.softwareGain == 0.125)
        #expect(silent.volume == 50 && silent.mixer.softwareGain == 1)
    }

    @Test(arguments: ["format", "mixer_type", "sync", "enabled"] as [Bytes])
    func aBadOptionNamesItsPlace(option: Bytes) {
        let message = #expect(throws: Failure.self) { try output("null", [option: "loud"]) }?.description ?? ""
        #expect(message.hasPrefix("test.conf:3: ") && message.contains("\"loud\""))
    }

    @Test(
        arguments: [
            ("hw:1,0", "1"), ("plughw:DAC", "DAC"), ("front:CARD=DAC,DEV=0", "DAC"), ("iec958:DEV=1,CARD=PCH", "PCH"),
            ("plug:'dmix:DAC'", "DAC"), ("surround51:2", "2"), ("default", nil), ("plug:dmix", nil), ("hw:DEV=1", nil),
            ("bluealsa:00:11:22:33:44:55", nil),
        ] as [(Bytes, Bytes?)])
    func aMixerIsThatOfTheCardInTheDevicesName(device: Bytes, card: Bytes?) {
        #expect(ALSAMixer.card(inDevice: device) == card)
    }

    @Test func aMissingTypeIsToldFromAMisspeltOne() {
        #expect(throws: Output.Unsupported.self) { try output("jack") }
        #expect(throws: Failure.self) { try output("pulze") }
    }
}
