import GarageCore
import TerminalKit
import TextKit

/// One device's history for people: a heading, and below it a list or a graph.
package struct HistoryView {
  let history: DeviceHistory
  let calendar: Calendar
  /// Nil for what is no door.
  let timeline: DoorTimeline?

  package init(_ history: DeviceHistory, _ calendar: Calendar) {
    self.history = history
    self.calendar = calendar
    timeline = history.device.isDoor ? DoorTimeline(history) : nil
  }

  /// What it all comes to.
  package var heading: Line {
    Line(history.device.name, .bold) + Line(": " + summary)
  }

  /// None for a device that is neither a door nor a number.
  package func graph(width: Int, height: Int = 12) -> [Line] {
    if let timeline { return DoorGraph(timeline, graphTime, calendar, width: width).lines }
    guard history.hasNumbers else { return [] }
    return NumberGraph(history, graphTime, calendar, size: Size(width: width, height: height)).lines
  }

  /// A graph leaves out the time before anything was recorded.
  private var graphTime: Range<Seconds> {
    let firsts = [
      history.watched.ranges.first?.lowerBound, history.entries.first?.time,
      history.hours.first?.time, history.minutes.first?.time,
    ]
    let end = history.time.upperBound
    var start = min(firsts.compactMap { $0 }.min() ?? end, end - 3600)
    if timeline != nil { start = calendar.time(on: calendar.day(of: start)) }
    return max(start, history.time.lowerBound)..<end
  }

  private var summary: String {
    if let timeline {
      let total = timeline.total(in: history.time)
      guard !timeline.openings.isEmpty else {
        return total.isExact ? "stayed closed" : "no opening seen"
      }
      let count = timeline.openings.count.counting("opening")
      guard total.isExact || total.duration >= 1 else { return count }
      return "\(count), open for \(total.duration.lengthText(isExact: total.isExact))"
    }
    if let all = history.overall {
      let digits = max(abs(all.low), abs(all.high)).magnitudeDigits
      let mean = all.low == all.high ? all.mean : all.mean.rounded(toDigits: 4, of: digits)
      return "lowest \(text(of: all.low)), mean \(text(of: mean)), highest \(text(of: all.high))"
    }
    let count = history.entriesInTime.count
    if count > 0 { return count.counting("event") }
    let state = history.entries.first { $0.time < history.time.lowerBound }?.state
    return state.map { "no change seen from \($0)" } ?? "nothing recorded"
  }

  private func text(of number: Double) -> String {
    let unit = history.device.unit ?? ""
    return number.plainText + (unit.isEmpty || unit.hasPrefix("°") || unit == "%" ? "" : " ") + unit
  }
}

extension Double {
  /// A length of time in its two largest units, rounded down.
  var lengthText: String {
    let whole = Int(Swift.min(Swift.max(0, self), 1e12))
    let (large, small) =
      switch whole {
      case ..<60: ("\(whole) s", (0, ""))
      case ..<3600: ("\(whole / 60) min", (whole % 60, "s"))
      case ..<172_800: ("\(whole / 3600) h", (whole / 60 % 60, "min"))
      default: ("\(whole / 86400) d", (whole / 3600 % 24, "h"))
      }
    return small.0 == 0 ? large : "\(large) \(small.0) \(small.1)"
  }

  func lengthText(isExact: Bool) -> String {
    isExact ? lengthText : self < 1 ? "unknown" : "at least " + lengthText
  }

  /// How many digits come before the point: 2 for 12.5, and -1 for 0.05.
  var magnitudeDigits: Int {
    guard self != 0, isFinite else { return 0 }
    var digits = Int(Double(exponent) * 0.30103) - 1
    while Double(10).raised(to: Double(digits)) <= abs(self) { digits += 1 }
    return digits
  }

  /// Rounded at the place where a number with `magnitude` digits has `count` of them.
  fileprivate func rounded(toDigits count: Int, of magnitude: Int) -> Double {
    Double(decimal: fixed(places: Swift.max(0, count - magnitude))) ?? self
  }
}
