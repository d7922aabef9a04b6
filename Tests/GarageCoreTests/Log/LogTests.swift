import GarageCore
import SimulatedWorld
import Testing
import TextKit

@Suite struct LogTests {
  @Test func itNeverOverflowsNorLosesMoreThanATenth() {
    var random = SeededRandom(state: 1)
    var log = ""
    for number in 1...150 {
      let filler = String(
        repeating: random.pick(["x", "é", "🚪", "\n"]), count: random.pick([5, 80, 4000]))
      let next = RollingLog.adding("\(number) \(filler)", stamp: "12:00", to: log)
      let (before, after) = (log.split(separator: "\n"), next.split(separator: "\n"))
      #expect(next.unicodeScalars.count <= 15_000)
      #expect(after.last?.hasPrefix("12:00 \(number) ") == true)
      #expect(before.suffix(after.count - 1) == after.dropLast())
      let lost = before.dropLast(after.count - 1).map { $0.unicodeScalars.count + 1 }.reduce(0, +)
      #expect(lost <= 1500)
      log = next
    }
    #expect(log.unicodeScalars.count > 13_500)
  }

  @Test func repeatsAreCounted() {
    let log = ["a", "b", "b", "b", "a"].enumerated().reduce("") {
      RollingLog.adding($1.element, stamp: "\($1.offset)", to: $0)
    }
    #expect(log == "0 a\n3 b (3 times)\n4 a\n")
    #expect(
      RollingLog.adding("b", stamp: "5", isRoutine: true, to: log) == "0 a\n4 a\n5 b (4 times)\n")
  }

  @Test func aFlappingDoorTakesAFewLines() {
    var filter = LogFilter()
    var lines: [String] = []
    for tick in 0..<300 {
      lines += filter.lines(
        for: change(.door(), to: tick % 2 == 0 ? "open" : "closed"), at: .at(Seconds(tick) / 5)
      ) { _ in "" }
    }
    #expect(lines.count == 11 && lines[10].contains("flapping"))
    #expect(filter.summaries(at: .at(100)) == [])
    #expect(
      filter.summaries(at: .at(120)) == ["door: 290 entries left out; the last was: door is closed"]
    )
  }

  @Test func numbersStayOutAndAnOutageIsSaidOnce() {
    var filter = LogFilter()
    let down = Event.connection(.broker, .down(reason: "refused", retry: 1))
    let events = [
      change(.sensor("heat"), to: "19.5"), change(.sensor("porch"), to: "Motion"), down,
      .connection(.broker, .connecting), down, .connection(.broker, .up),
    ]
    let lines = events.flatMap { filter.lines(for: $0, at: .at(0)) { _ in "it" } }
    #expect(lines == ["porch is Motion", "refused", "connected to it"])
  }

  @Test(arguments: [
    (0.0, 0, "1970-01-01T00:00:00+00:00"), (1_709_251_199, 0, "2024-02-29T23:59:59+00:00"),
    (1_798_761_599, 3600, "2027-01-01T00:59:59+01:00"),
    (1_798_761_600, -12600, "2026-12-31T20:30:00-03:30"),
  ])
  func timesAreLocalWithTheirOffset(wall: Seconds, offset: Int, text: String) {
    #expect(Timestamp(wall, offset: offset).iso == text)
  }

  private func change(_ device: Device, to value: String) -> Event {
    .state(
      Report(
        DeviceStatus(device, device.value(named: value).map(DeviceState.known) ?? .unknown),
        previous: .unknown))
  }
}
