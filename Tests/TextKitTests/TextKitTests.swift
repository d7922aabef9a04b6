import Testing
import TextKit

@Suite struct TextKitTests {
  @Test(arguments: [
    ("5", 5.0), ("0.25", 0.25), ("500ms", 0.5), ("90s", 90), ("10m", 600), ("1h30m", 5400),
    ("1 h 30 min", 5400), ("2D", 172_800),
  ])
  func readsDurations(text: String, seconds: Seconds) {
    #expect(Seconds(duration: text) == seconds)
  }

  @Test(arguments: ["", "soon", "-1", "1h-5m", "nan", "inf", "0x10", "1e99", "5x", "1h30", "1 2"])
  func refusesOtherDurations(text: String) {
    #expect(Seconds(duration: text) == nil)
  }

  @Test func writesTimesForPeople() {
    #expect(
      [-4, 59.9, 60, 10900, 200_000].map(\.ageText) == ["0 s", "59 s", "1 min", "3 h", "2 d"])
    #expect([1.5, 25, 5400].map(\.durationText) == ["1.5 s", "25 s", "1 h 30 min"])
  }

  @Test func escapesWhatSteersATerminal() {
    #expect("a\u{1B}[2J\r\n\0\u{9B}\u{202E}é🚗".escaped == #"a\x1b[2J\r\n\x00\x9b\u202eé🚗"#)
  }

  @Test func findsTheNearestName() {
    #expect("lfet".nearest(in: ["right", "left"]) == "left")
    #expect("temp".nearest(in: ["left", "temperature"]) == "temperature")
    #expect("kitchen".nearest(in: ["left", "right"]) == nil)
  }

  @Test func clipsByScalars() {
    #expect("ééééé".clipped(to: 5) == "ééééé")
    #expect("éééééé".clipped(to: 5) == "éééé…")
  }
}
