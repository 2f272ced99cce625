import Platform
import Testing

@Suite struct TimeSpanTests {
    @Test func roundsAsRepliesNeed() {
        let span = TimeSpan.microseconds(2_499_500)
        #expect(
            [span.wholeSeconds, span.roundedSeconds, span.milliseconds, span.roundedMilliseconds] == [2, 2, 2499, 2500])
    }

    @Test func absurdNumbersNeverTrap() {
        #expect(TimeSpan.seconds(Double.nan) == .zero)
        for huge in [TimeSpan.seconds(Double.infinity), .seconds(Int.max), .milliseconds(.max)] {
            #expect(huge + huge > .seconds(900_000_000))
        }
    }
}
