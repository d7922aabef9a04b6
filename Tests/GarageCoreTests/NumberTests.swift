import GarageCore
import Testing

struct NumberTests {
  /// `-76 dbM` is from anavi-thermometer-sw#4, and the line of fields from mqtt2prometheus#66.
  @Test(
    arguments: [
      ("4.6 ℃", 4.6), ("4,6", 4.6), ("−4,6°C", -4.6), ("-76 dbM", -76), ("40%", 40),
      ("3 m³/h", 3), ("1e3", 1000), ("12345A", nil), ("8D0B0A", nil), ("1,2,3", nil),
      ("12:30", nil), ("2026-01-02", nil), ("3 of 4", nil), ("C1,026.9,N", nil), ("-", nil),
    ] as [(String, Double?)])
  func aReadingIsANumberOrNone(text: String, number: Double?) {
    #expect(StateValue.text(text).number == number)
  }

  /// The leading space is from espurna#54.
  @Test(
    arguments: [
      ("-127.00", "fault"), (" -127,0 °C", "fault"), ("0.0", "zero"), ("-127.5", nil),
      ("00E123", nil), ("100000", nil),
    ] as [(String, String?)])
  func aMapMatchesANumberByItsValueAndACodeByItsSpelling(payload: String, word: String?) {
    let map = PayloadMap([("-127", "fault"), ("0", "zero"), ("0001E5", "bell")])
    #expect(map.meaning(of: payload) == word)
  }
}
