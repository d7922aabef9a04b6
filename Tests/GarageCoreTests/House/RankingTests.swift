import Testing

@testable import GarageCore

/// The table of docs/doors.md. What is held is `closed`, and the word that comes is `open`.
@Suite struct RankingTests {
  private static let held: [Knowledge<String>] = [
    .nothing, .known("closed", .retained), .known("closed", .watcher), .known("closed", .live),
    .lapsed("closed"), .doubted(nil),
  ]

  @Test(arguments: [
    (Arrival.live, "open open open open open open"),
    (.missed(after: 0), "open open open open open open"),
    (.watcher, "open open open closed open open"),
    (.changed, "open open closed closed open open"),
    (.unchanged, "open closed closed closed unknown unknown"),
    (.disputed, "unknown unknown unknown unknown unknown unknown"),
  ])
  func theNewestWordWins(arrival: Arrival, row: String) {
    let states = Self.held.map { ($0.hearing("open", arrival) ?? $0).value ?? "unknown" }
    #expect(states.joined(separator: " ") == row)
  }

  @Test func aRetainedWordBringsBackOnlyTheStateThatItEquals() {
    #expect(Knowledge.lapsed("open").hearing("open", .unchanged)?.value == "open")
    #expect(Knowledge.doubted("open").hearing("open", .unchanged)?.value == "open")
    #expect(Knowledge.doubted(nil).hearing("open", .unchanged) == nil)
  }
}
