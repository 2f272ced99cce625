import Model
import Platform
import Testing

@testable import Sound

@Suite struct OutputTests {
    @Test func mixersFollowTheType() throws {
        #expect(try output("null").volume == nil)
        #expect(try output("pulse", ["mixer_type": "none"]).volume == nil)
        #expect(try output("pulse").volume == 100)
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

    @Test func aMissingTypeIsToldFromAMisspeltOne() {
        #expect(throws: Output.Unsupported.self) { try output("jack") }
        #expect(throws: Failure.self) { try output("pulze") }
    }
}
