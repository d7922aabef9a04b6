import GarageCore
import GarageHistory
import TestKit
import Testing
import TextKit

@Suite struct TypedTimeTests {
  /// Wednesday, 4 March 2026, at 13:00 in a zone that is an hour ahead.
  private let calendar = Calendar(now: 1_772_625_600, zoneOffset: 3600)

  private func span(_ text: String) throws -> [String] {
    let span = try TypedTime.span(of: text, for: "--since", calendar)
    return [span.lowerBound, span.upperBound].map { Timestamp($0, offset: 3600).formatted("%F %R") }
  }

  @Test(arguments: [
    "2026-03-02", "2026/3/2", "20260302", "2.3.2026", "02.03.", "2 March", "March 2nd, 2026",
    "2-Mar-2026", "the 2nd of march", "Monday", "mon", "last monday", "Mon 2 Mar", " 2026.03.02 ",
  ])
  func aDayIsWhole(text: String) throws {
    #expect(try span(text) == ["2026-03-02 00:00", "2026-03-03 00:00"])
  }

  @Test(arguments: [
    ("90", "03-04 12:58"), ("1h30m", "03-04 11:30"), ("2 weeks ago", "02-18 13:00"),
    ("3 days", "03-01 13:00"), ("now", "03-04 13:00"), ("today", "03-04 00:00"),
    ("wednesday", "03-04 00:00"), ("last wed", "02-25 00:00"), ("yesterday 6pm", "03-03 18:00"),
    ("18:30", "03-03 18:30"), ("12:15 am", "03-04 00:15"), ("monday at noon", "03-02 12:00"),
    ("2026-03-02T18:02:11Z", "03-02 19:02"), ("2026-03-02T18:02:11-05:30", "03-03 00:32"),
    ("2026-03-02 8:05", "03-02 08:05"), ("13/2/2026", "02-13 00:00"), ("2/13", "02-13 00:00"),
    ("2 march 6 pm", "03-02 18:00"), ("2026-02", "02-01 00:00"),
  ])
  func startsAt(text: String, start: String) throws {
    #expect(try span(text)[0] == "2026-" + start)
  }

  @Test func aDateWithoutAYearIsInThePast() throws {
    #expect(try span("december") == ["2025-12-01 00:00", "2026-01-01 00:00"])
    #expect(try span("29 feb")[0] == "2024-02-29 00:00")
  }

  @Test(arguments: [
    ("03/02/2026", "ambiguous; write 2026-03-02 or 2026-02-03"), ("1/2/26", "year in full"),
    ("2026-02-30", "no such date"), ("25:00", "no such time"), ("13pm", "no such time"),
    ("tuesday 2 march", "another weekday"), ("soon", "use a duration"), ("", "use a duration"),
    ("-5m", "use a duration"), ("pm", "use a duration"), ("10:00 cet", "a zone such as"),
  ])
  func isRefused(text: String, reason: String) {
    let failure = thrown(Failure.self) { try span(text) }
    #expect(failure?.message.contains(reason) == true, "\(failure?.message ?? "")")
  }

  @Test func noJumbleOfItsWordsCrashes() {
    let parts = [
      "1", "13", "2026", "0", ":", "/", ".", "-", " ", "pm", "mar", "mon", "last", "y", "+",
    ]
    var state: UInt64 = 1
    var accepted = 0
    for _ in 0..<3000 {
      state = state &* 6_364_136_223_846_793_005 &+ 1
      let text = (0...state >> 61).map { parts[Int(state >> (20 + 5 * $0) % 15)] }.joined()
      if (try? span(text)) != nil { accepted += 1 }
    }
    #expect((1..<3000).contains(accepted))
  }
}
