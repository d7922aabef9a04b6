import TerminalKit
import TextKit

/// A number over time: its mean as a line, its extremes as dots, and the gaps shaded.
struct NumberGraph {
  private struct Column {
    var mean = 0.0
    var low = Double.infinity
    var high = -Double.infinity
    var weight = 0.0

    mutating func add(_ number: NumberSummary, weight more: Double) {
      weight += more
      mean += number.mean * (more / weight) - mean * (more / weight)
      low = min(low, number.low)
      high = max(high, number.high)
    }
  }

  private let history: DeviceHistory
  private let time: Range<Seconds>
  private let calendar: Calendar
  private let axis: ValueAxis
  private let margin: Int
  private let width: Int

  init(_ history: DeviceHistory, _ time: Range<Seconds>, _ calendar: Calendar, size: Size) {
    self.history = history
    self.time = time
    self.calendar = calendar
    let all = history.overall
    axis = ValueAxis(low: all?.low ?? 0, high: all?.high ?? 0, mostRows: max(3, size.height))
    margin = axis.labels.map(\.count).max() ?? 0
    width = max(8, size.width - margin - 3)
  }

  var lines: [Line] {
    let rows = cells.enumerated().reversed().map { row, cells in
      let label = axis.labels[row]
      let used = cells.prefix((cells.lastIndex { $0.glyph != " " } ?? -1) + 1)
      return used.reduce(into: Line(label.aligned(margin) + (label.isEmpty ? " │" : " ┤"), .faint))
      {
        $0 += Line(String($1.glyph), $1.style)
      }
    }
    let legend =
      Line(repeating: " ", count: margin + 2) + Line("─", Style(.blue, .bold))
      + Line(" mean   ", .faint)
      + Line("·", Style(.blue)) + Line(" lowest to highest   ░ not seen", .faint)
    return rows + timeAxis + [Line(), legend]
  }

  private func place(of moment: Seconds) -> Int {
    let share = min(max(0, (moment - time.lowerBound) / max(time.length, 0.001)), 1)
    return min(Int(share * Double(width)), width - 1)
  }

  private func places(of range: Range<Seconds>) -> ClosedRange<Int> {
    place(of: range.lowerBound)...place(of: max(range.lowerBound, range.upperBound - 0.001))
  }

  /// Whether each column has a gap, or a time in which the sensor had no value.
  private var unseen: [Bool] {
    var ranges = history.watched.holes(in: time)
    for entry in history.entries where entry.kind == .state {
      let next = [history.hours, history.minutes].lazy.compactMap { numbers in
        numbers.dropFirst(numbers.partitionPoint { $0.time > entry.time }).first?.time
      }.first
      ranges.append((entry.time..<max(entry.time, next ?? .infinity)).clamped(to: time))
    }
    var unseen = [Bool](repeating: false, count: width)
    for range in ranges where !range.isEmpty {
      for place in places(of: range) { unseen[place] = true }
    }
    return unseen
  }

  /// The lowest row first.
  private var cells: [[(glyph: Character, style: Style)]] {
    var columns = [Column](repeating: Column(), count: width)
    for (numbers, length) in [(history.hours, 3600.0), (history.minutes, 60)] {
      for number in numbers {
        for place in places(of: number.time..<(number.time + length)) {
          columns[place].add(number, weight: length)
        }
      }
    }
    let blank = [(glyph: Character, style: Style)](repeating: (" ", .plain), count: width)
    var cells = Array(repeating: blank, count: axis.labels.count)
    var previous: Int?
    for (place, (column, isUnseen)) in zip(columns, unseen).enumerated() {
      func draw(_ glyph: Character, _ rows: ClosedRange<Int>, _ style: Style = Style(.blue, .bold))
      {
        for row in rows { cells[row][place] = (glyph, style) }
      }
      if isUnseen { draw("░", 0...cells.count - 1, .faint) }
      guard column.weight > 0 else {
        // A sensor that reports only changes keeps its value for as long as it is heard.
        if isUnseen { previous = nil }
        if let previous { draw("─", previous...previous) }
        continue
      }
      let row = axis.row(of: column.mean)
      let from = previous ?? row
      // On a slope the extremes are only where the line comes from and goes to.
      let next =
        columns.dropFirst(place + 1).first.flatMap { $0.weight > 0 ? axis.row(of: $0.mean) : nil }
        ?? row
      let (low, high) = (axis.row(of: column.low), axis.row(of: column.high))
      if low < min(from, row, next) { draw("·", low...row, Style(.blue)) }
      if high > max(from, row, next) { draw("·", row...high, Style(.blue)) }
      draw("│", min(from, row)...max(from, row))
      draw(from < row ? "╯" : "╮", from...from)
      draw(from < row ? "╭" : from > row ? "╰" : "─", row...row)
      previous = row
    }
    return cells
  }

  private var timeAxis: [Line] {
    var rule = [Character](repeating: "─", count: width)
    var labels = ""
    for (moment, label) in TimeAxis(time, calendar).ticks(most: width / 9) {
      let place = place(of: moment)
      let start = max(0, margin + 2 + place - label.count / 2)
      rule[place] = "┬"
      guard start > labels.count || labels.isEmpty, start + label.count <= margin + 3 + width else {
        continue
      }
      labels = labels.filling(start) + label
    }
    return [Line("└".aligned(margin + 2) + String(rule), .faint), Line(labels, .faint)]
  }
}
