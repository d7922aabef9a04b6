import GarageCore
import GarageHistory
import JSON
import TerminalKit
import Testing
import TextKit

/// Monday, 2 March 2026, at midnight in UTC.
let monday: Seconds = 1_772_409_600

extension HistoryEntry {
  static func change(_ hour: Double, _ previous: String, _ state: String) -> HistoryEntry {
    HistoryEntry(.state, at: monday + hour * 3600, state: state, previous: previous)
  }

  static func command(_ hour: Double, _ verb: String, by: Caller, exit: Int? = 0) -> HistoryEntry {
    var entry = HistoryEntry(.command, at: monday + hour * 3600 - 2)
    (entry.verb, entry.by) = (verb, by)
    (entry.exit, entry.isPress) = (exit, exit != 5)
    return entry
  }
}

@Suite struct ViewTests {
  private let calendar = Calendar(now: monday + .day, zoneOffset: 0)

  private func history(
    _ kind: String = "door", _ entries: [HistoryEntry], watched: [Range<Double>] = [0..<24]
  ) -> DeviceHistory {
    var history = DeviceHistory(HistoryDevice(name: "it", kind: kind), in: monday..<calendar.now)
    history.entries = entries
    history.watched = Intervals(
      watched.map { (monday + $0.lowerBound * 3600)..<(monday + $0.upperBound * 3600) })
    return history
  }

  private func text(_ lines: [Line]) -> [String] {
    lines.map { $0.text(isStyled: false, isASCII: false) }
  }

  /// The second has the blips of mqtt-ratgdo#14.
  @Test(
    arguments: [
      (
        [(0, "open"), (60, "closed"), (60.2, "open"), (60.4, "closed")], "1 opening, open for 1 min"
      ),
      ([(0, "stopped"), (0.1, "closed"), (60, "stopped"), (61, "closed")], "stayed closed"),
      ([(0, "open"), (0.1, "closed"), (0.2, "open"), (9.5, "closed")], "1 opening, open for 9 s"),
      ([(0, "open"), (3, "closed"), (6, "open"), (9.5, "closed")], "2 openings, open for 6 s"),
    ] as [([(Double, String)], String)])
  func aChangeThatIsUndoneWithinTheSettleTimeIsNoOpening(changes: [(Double, String)], sum: String) {
    var entries = [HistoryEntry.change(-1, "unknown", "closed")]
    for (second, state) in changes {
      entries.append(.change(1 + second / 3600, entries.last?.state ?? "", state))
    }
    var history = history("door", entries)
    history.device = HistoryDevice(Device("it", .door(Door())))
    #expect(list(history)[0] == "it: " + sum)
  }

  /// The heading and the list, with single spaces.
  private func list(_ history: DeviceHistory) -> [String] {
    let view = HistoryView(history, calendar)
    return text([view.heading] + view.list).map { $0.split(separator: " ").joined(separator: " ") }
  }

  private func export(_ format: HistoryExport.Format, _ history: DeviceHistory) -> [String] {
    var bytes: [UInt8] = []
    var export = HistoryExport(format, calendar)
    export.export([history], gaps: history.gaps) {
      bytes += $0
      return true
    }
    return String(decoding: bytes, as: UTF8.self).split(separator: "\n").map(String.init)
  }

  @Test func anOpeningNamesWhoPressedAndOnlyThem() {
    let entries: [HistoryEntry] = [
      .change(0, "unknown", "closed"), .command(1, "open", by: .cron),
      .change(1, "closed", "opening"), .change(1.01, "opening", "open"),
      .change(1.5, "open", "closed"),
      .command(3, "open", by: .hook, exit: 5), .change(3, "closed", "open"),
      .command(4, "close", by: .dashboard), .change(4, "open", "closed"),
      .command(5, "open", by: .script, exit: nil), .change(23, "closed", "open"),
    ]
    #expect(
      list(history("door", entries)) == [
        "it: 3 openings, open for 2 h 30 min", "day from until open for opened by closed by",
        "Mon 2 Mar 01:00 01:30 30 min cron nothing seen",
        "02:59 open by a hook refused: exit 5",
        "03:00 04:00 1 h nothing seen the dashboard",
        "04:59 open by a script: sent, outcome unknown",
        "23:00 now at least 1 h nothing seen",
      ])
  }

  @Test func aDurationAcrossAGapIsNeverAGuess() {
    let entries: [HistoryEntry] = [
      .change(0, "unknown", "closed"), .change(1, "closed", "open"),
      .change(5, "unknown", "closed"),
      .command(7, "open", by: .terminal), .change(7, "closed", "open"),
      .command(8, "close", by: .terminal), .change(8, "open", "closed"),
      .change(9, "unknown", "open"), .change(10, "open", "closed"),
    ]
    #expect(
      list(history("door", entries, watched: [0..<2, 5..<6, 9..<24])) == [
        "it: 3 openings, open for at least 2 h", "day from until open for opened by closed by",
        "Mon 2 Mar 01:00 by 05:00 at least 1 h nothing seen not watched",
        "02:00 05:00 not watched", "06:00 09:00 not watched",
        "07:00 08:00 unknown a terminal a terminal",
        "09:00 10:00 at least 1 h not watched nothing seen",
      ])
  }

  @Test func timeOfflineIsNotCountedAsOpen() {
    let entries: [HistoryEntry] = [
      .change(0, "unknown", "closed"), .change(1, "closed", "open"), .change(2, "open", "offline"),
      .change(3, "offline", "open"), .change(4, "open", "closed"),
    ]
    #expect(list(history("door", entries))[2].hasPrefix("Mon 2 Mar 01:00 04:00 at least 2 h "))
  }

  @Test func aDoorsGraphMarksOpenTimesAndGaps() {
    let entries: [HistoryEntry] = [
      .change(0, "unknown", "closed"), .change(6, "closed", "open"), .change(8, "open", "closed"),
    ]
    let view = HistoryView(history("door", entries, watched: [0..<12, 15..<24]), calendar)
    #expect(
      text(view.graph(width: 56))[1] == "Mon  2 Mar  ······██····░░░·········     1         ≥2 h")
  }

  @Test(
    arguments: [(-3.5, 12), (0, 0), (7, 7), (1e-9, 2e-9), (-1.7e308, 1.7e308), (1e15, 1e15 + 1)]
      as [(Double, Double)])
  func aNumbersGraphFitsAnyValuesAndWidth(low: Double, high: Double) {
    var history = history("sensor", [], watched: [0..<12, 15..<24])
    history.minutes = [(1, low), (20, high)].map {
      NumberSummary(at: monday + $0 * 3600, mean: $1, low: $1, high: $1)
    }
    let view = HistoryView(history, calendar)
    #expect(text([view.heading])[0].contains("lowest \(low.plainText)"))
    for width in [60, 80, 140] {
      let lines = view.graph(width: width)
      #expect((width - 1...width).contains(lines.map(\.columns).max() ?? 0))
      #expect(text(lines)[0].contains("░"))
    }
  }

  @Test func theMeanWeighsAnHourAsSixtyMinutes() {
    var history = history("sensor", [])
    history.hours = [NumberSummary(at: monday, mean: 0, low: -2, high: 1)]
    history.minutes = [NumberSummary(at: monday + 3600, mean: 61, low: 61, high: 70)]
    #expect(list(history) == ["it: lowest -2, mean 1, highest 70"])
  }

  @Test func jsonIsOldestFirstWithItsGaps() throws {
    var history = history("sensor", [.change(2, "a", "b\"\n")], watched: [1..<24])
    history.minutes = [NumberSummary(at: monday + 3660, mean: -1.5, low: -2, high: 0)]
    #expect(
      export(.json, history) == [
        #"{"time":"2026-03-02T00:00:00+00:00","event":"gap","until":"2026-03-02T01:00:00+00:00"}"#,
        #"{"time":"2026-03-02T01:01:00+00:00","event":"state","name":"it","kind":"sensor","#
          + #""state":-1.5,"min":-2,"max":0}"#,
        #"{"time":"2026-03-02T02:00:00+00:00","event":"state","name":"it","kind":"sensor","#
          + #""state":"b\"\u000a","previous":"a"}"#,
      ])
  }

  @Test(arguments: [
    ("=1+1", "'=1+1"), ("@SUM(A1)", "'@SUM(A1)"), ("-2+3", "'-2+3"), (" +cmd", " '+cmd"),
    ("-12.5", "-12.5"), ("\t=1", "\\t=1"), ("a,\"b\"", "\"a,\"\"b\"\"\""), ("a;=1", "\"a;'=1\""),
  ])
  func csvKeepsTextAsText(state: String, cell: String) {
    #expect(
      export(.csv, history("sensor", [.change(1, "a", state)])) == [
        "time,event,name,kind,state,previous,min,max,verb,exit,by,message,until",
        "2026-03-02T01:00:00+00:00,state,it,sensor,\(cell),a,,,,,,,",
      ])
  }
}
