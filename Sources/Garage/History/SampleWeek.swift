import TextKit

/// A made-up week for the demo's devices: a household's comings and goings, and a power cut.
package struct SampleWeek {
  package private(set) var batch: HistoryBatch
  private let calendar: Calendar
  private let time: Range<Seconds>
  private let powerCut: Range<Seconds>

  package init(until clock: BootClock, _ calendar: Calendar) {
    self.calendar = calendar
    batch = HistoryBatch(clock: clock, isFromWatcher: true)
    time = calendar.time(on: calendar.today - 7)..<clock.now.wall
    let cut = calendar.time(on: calendar.today - 3, at: 1.2 * 3600)
    powerCut = cut..<(cut + 4.1 * 3600)
    batch.watches = [
      WatchPeriod(id: "before", start: time.lowerBound, end: powerCut.lowerBound, process: nil),
      // The demo's own watcher takes over within a few seconds.
      WatchPeriod(id: "after", start: powerCut.upperBound, end: time.upperBound + 5, process: nil),
    ]
    for (name, state) in [
      ("left", "closed"), ("right", "closed"), ("porch", "clear"), ("light", "off"),
    ] {
      batch.entries[name] = [
        HistoryEntry(.state, at: time.lowerBound, state: state, previous: "unknown")
      ]
    }
    for day in (calendar.today - 7)...calendar.today { addDay(day) }
    addNumbers()
    batch.entries = batch.entries.mapValues { $0.sorted { $0.time < $1.time } }
  }

  /// From 0 to 1, and always the same for one `seed`.
  private func chance(_ seed: Int) -> Double {
    var bits = UInt64(truncatingIfNeeded: seed) &* 0x9E37_79B9_7F4A_7C15
    bits = (bits ^ bits >> 31) &* 0xBF58_476D_1CE4_E5B9
    return Double(bits >> 11) / 0x1p53
  }

  private mutating func addDay(_ day: Int) {
    let (midnight, age) = (calendar.time(on: day), calendar.today - day)
    let luck = (0..<6).map { chance(day * 6 + $0) }
    func at(_ hour: Double) -> Seconds { midnight + hour * 3600 }
    if [2, 3].contains(day % 7) {
      open("left", at: at(10 + luck[0]), for: 5400 + 4000 * luck[1], by: .dashboard, closedBy: nil)
    } else {
      open(
        "left", at: at(7.3 + luck[0] / 2), for: 90 + 120 * luck[1], by: nil, closedBy: .otherClient)
    }
    open(
      "left", at: at(17.2 + luck[2] * 1.5), for: 120 + 400 * luck[3], by: .scene,
      closedBy: .terminal)
    if luck[4] < 0.6 {
      open("right", at: at(13 + 3 * luck[5]), for: 200 + 3000 * luck[4], by: nil, closedBy: nil)
    }
    change("light", from: "off", to: "on", at: at(17 + luck[2]), for: 4 * 3600)
    for hour in [7.5, 12, 18] {
      change("porch", from: "clear", to: "motion", at: at(hour + luck[5]), for: 40)
    }
    guard age == 1 else { return }
    open("left", at: at(20.6), for: 1.9 * 3600, by: .otherClient, closedBy: .cron)
    var alert = HistoryEntry(.alert, at: at(21.1), state: "open")
    (alert.verb, alert.message) = ("alert", "left has been open for 30 min")
    var refusal = HistoryEntry(.command, at: at(22))
    (refusal.verb, refusal.by) = ("close", .cron)
    (refusal.exit, refusal.message) = (5, "left is obstructed")
    batch.entries["left", default: []] += [
      alert, refusal, HistoryEntry(.obstruction, at: at(21.9), state: "obstructed"),
      HistoryEntry(.obstruction, at: at(22.2), state: "clear"),
    ]
  }

  private mutating func open(
    _ door: String, at start: Seconds, for length: Seconds, by: Caller?, closedBy: Caller?
  ) {
    guard change(door, from: "closed", to: "open", at: start, for: length) else { return }
    for case (let actor?, let verb, let time) in [
      (by, "open", start - 1), (closedBy, "close", start + length - 4),
    ] {
      var entry = HistoryEntry(.press, at: time, state: verb.uppercased())
      if actor != .otherClient {
        entry = HistoryEntry(.command, at: time)
        (entry.verb, entry.exit) = (verb, 0)
      }
      (entry.by, entry.isPress) = (actor, true)
      batch.entries[door, default: []].append(entry)
    }
  }

  /// Returns whether it is over by now, and so was added.
  @discardableResult
  private mutating func change(
    _ name: String, from rest: String, to state: String, at start: Seconds, for length: Seconds
  ) -> Bool {
    guard start + length < time.upperBound else { return false }
    batch.entries[name, default: []] += [
      HistoryEntry(.state, at: start, state: state, previous: rest),
      HistoryEntry(.state, at: start + length, state: rest, previous: state),
    ]
    return true
  }

  private mutating func addNumbers() {
    /// Rises from 0 to 1 and falls again, once in each `period`.
    func wave(_ time: Seconds, _ period: Seconds) -> Double {
      let ramp = 1 - abs(2 * (time / period - (time / period).rounded(.down)) - 1)
      return ramp * ramp * (3 - 2 * ramp)
    }
    func warmth(_ moment: Seconds) -> Double {
      7 * wave(moment - time.lowerBound - 4 * 3600, .day) + 4 * wave(moment, 5.3 * .day)
    }
    for moment in stride(from: time.lowerBound, to: time.upperBound - 60, by: 60)
    where !powerCut.contains(moment) {
      let luck = chance(Int(moment))
      // It ends where the simulated thermometer begins.
      let degrees =
        ((12.4 + warmth(moment) - warmth(time.upperBound) + luck * 0.2) * 10).rounded() / 10
      let watts =
        (210 + 200 * wave(moment, 2700) * wave(moment - time.lowerBound - 6 * 3600, .day) + 40
        * luck).rounded()
      batch.numbers["temperature", default: []].append(
        NumberSummary(at: moment, mean: degrees, low: degrees, high: degrees))
      batch.numbers["power", default: []].append(
        NumberSummary(at: moment, mean: watts, low: watts - 10, high: watts + 30))
    }
  }
}
