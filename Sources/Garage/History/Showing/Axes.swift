import TextKit

/// Rows that hold all values from `low` to `high`, with round numbers on some of them.
struct ValueAxis {
  /// One for each row, the lowest first. Most are empty.
  let labels: [String]
  private let bottom: Double
  private let rowHeight: Double

  init(low: Double, high: Double, mostRows: Int) {
    // Held within bounds in which nothing overflows, and in which a step still changes a value.
    let (low, high) = (min(max(low, -1e300), 1e300), min(max(high, -1e300), 1e300))
    let size = max(abs(low), abs(high))
    let span = high > low ? max(high - low, size * 1e-9, 1e-12) : max(size / 10, 1)
    let (from, to) = high > low ? (low, high) : (low - span / 2, high + span / 2)
    let mostSteps = max(2, mostRows / 2)
    let digits = (span / Double(mostSteps)).magnitudeDigits - 1
    let steps = [1, 2, 5, 10, 20, 50].map { $0 * Double(10).raised(to: Double(digits)) }
    func count(_ step: Double) -> Int {
      Int((to / step).rounded(.up) - (from / step).rounded(.down))
    }
    let step = steps.first { count($0) <= mostSteps } ?? steps[5]
    let first = (from / step).rounded(.down)
    let rowsPerStep = max(1, mostRows / max(1, count(step)))
    bottom = first * step
    rowHeight = step / Double(rowsPerStep)
    labels = (0...max(1, count(step)) * rowsPerStep).map { row in
      guard row % rowsPerStep == 0 else { return "" }
      let value = (first + Double(row / rowsPerStep)) * step + 0
      let power = size.magnitudeDigits - 1
      guard size < 1e12 else {
        return (value / Double(10).raised(to: Double(power))).fixed(places: 2) + "e\(power)"
      }
      return value.fixed(places: max(0, 1 - (step * 1.01).magnitudeDigits))
    }
  }

  func row(of value: Double) -> Int {
    Int(min(max(0, ((value - bottom) / rowHeight).rounded()), Double(labels.count - 1)))
  }
}

/// Round times and dates, for below a graph.
struct TimeAxis {
  private let time: Range<Seconds>
  private let calendar: Calendar

  init(_ time: Range<Seconds>, _ calendar: Calendar) {
    self.time = time
    self.calendar = calendar
  }

  func ticks(most: Int) -> [(time: Seconds, label: String)] {
    let least = time.length / Double(max(1, most))
    let days = calendar.day(of: time.lowerBound)...calendar.day(of: time.upperBound)
    var ticks: [(time: Seconds, label: String)] = []
    if let step = [1, 5, 10, 15, 30, 60, 120, 180, 240, 360, 720].first(where: { $0 * 60 >= least })
    {
      for day in days {
        for minute in stride(from: 0, to: 1440, by: step) {
          let moment = calendar.time(on: day, at: minute * 60)
          ticks.append((moment, calendar.text(of: moment, minute == 0 ? "%a %-d" : "%R")))
        }
      }
    } else if let step = [1, 2, 7, 14].first(where: { Seconds($0) * .day >= least }) {
      // Day 4 was a Monday.
      ticks = days.filter { ($0 - 4) % step == 0 }.map {
        tick(on: $0, step < 7 ? "%a %-d" : "%-d %b")
      }
    } else {
      let step = [1, 2, 3, 6, 12, 24, 60].first { Seconds($0) * 30 * .day >= least } ?? 120
      let years = [days.lowerBound, days.upperBound].map {
        Timestamp(Seconds($0) * .day, offset: 0).year
      }
      for month in years[0] * 12..<(years[1] + 1) * 12 where month % step == 0 {
        guard let day = Timestamp.day(year: month / 12, month: month % 12 + 1, day: 1) else {
          continue
        }
        ticks.append(tick(on: day, month % 12 == 0 ? "%Y" : "%b"))
      }
    }
    return ticks.filter { time.contains($0.time) }
  }

  private func tick(on day: Int, _ format: String) -> (time: Seconds, label: String) {
    let moment = calendar.time(on: day)
    return (moment, calendar.text(of: moment, format))
  }
}
