import TerminalKit
import TextKit

/// A row a day, from midnight to midnight, with the open times marked.
struct DoorGraph {
  private enum Mark: Int, CaseIterable {
    case outside, closed, unseen, open

    var look: (glyph: Character, style: Style) {
      switch self {
      case .outside: (" ", .plain)
      case .closed: ("·", .faint)
      case .unseen: ("░", .faint)
      case .open: ("█", Style(.yellow))
      }
    }
  }

  private static let totalsWidth = 20
  private static let atLeast = Line("≥")

  private let timeline: DoorTimeline
  private let time: Range<Seconds>
  private let calendar: Calendar
  private let days: ClosedRange<Int>
  private let labelWidth: Int
  private let cells: Int
  /// Also the moments at which only a command saw it open.
  private let marked: Intervals
  /// For each mark, a run of every length.
  private let runs: [[Line]]

  init(_ timeline: DoorTimeline, _ time: Range<Seconds>, _ calendar: Calendar, width: Int) {
    self.timeline = timeline
    self.time = time
    self.calendar = calendar
    let first = calendar.day(of: time.lowerBound)
    days = first...max(first, calendar.day(of: time.upperBound - 0.001))
    labelWidth = calendar.name(of: first).count + 2
    cells = min(288, max(8, (width - labelWidth - Self.totalsWidth) / 8 * 8))
    marked = Intervals(
      timeline.open.ranges + timeline.openings.map { $0.start..<($0.start + 0.001) })
    runs = Mark.allCases.map { [cells] mark in
      (0...cells).map { Line(repeating: mark.look.glyph, count: $0, mark.look.style) }
    }
  }

  var lines: [Line] { [axis] + days.map(row) + [Line(), legend] }

  private var indent: Line { Line(repeating: " ", count: labelWidth) }

  private var axis: Line {
    let count: Int = [24, 12, 8, 4].first { cells.isMultiple(of: $0) && cells / $0 >= 6 } ?? 1
    let labels = stride(from: 0, to: 24, by: 24 / count).map { hour in
      "\(hour.padded(to: 2)):00".filling(cells / count)
    }
    return indent + Line(labels.joined() + " times     open for", .faint)
  }

  private var legend: Line {
    let words = [(Mark.open, "open"), (.closed, "closed"), (.unseen, "not seen")]
    var line = indent
    for (mark, word) in words {
      line += Line(String(mark.look.glyph), mark.look.style) + Line(" \(word)   ", .faint)
    }
    return line + Line("≥ at least", .faint)
  }

  private func row(of day: Int) -> Line {
    let whole = calendar.time(on: day)..<calendar.time(on: day + 1)
    let shown = whole.clamped(to: time)
    var marks = [Mark](repeating: .outside, count: cells)
    func paint(_ range: Range<Seconds>, _ mark: Mark) {
      let part = range.clamped(to: shown)
      guard !part.isEmpty else { return }
      let first = cell(at: part.lowerBound, on: day)
      for cell in first...max(first, cell(at: part.upperBound - 0.0001, on: day)) {
        marks[cell] = mark
      }
    }
    paint(shown, .closed)
    for hole in timeline.known.holes(in: shown) { paint(hole, .unseen) }
    for range in marked.touching(shown) { paint(range, .open) }

    var line = Line(calendar.name(of: day).filling(labelWidth))
    var start = 0
    for end in 1...cells where end == cells || marks[end] != marks[start] {
      line += runs[marks[start].rawValue][end - start]
      start = end
    }
    return line + totals(in: shown)
  }

  /// By the clock on the wall, so that a day of 23 or 25 hours keeps to the axis.
  private func cell(at time: Seconds, on day: Int) -> Int {
    let share = (time + Seconds(calendar.offset(at: time))) / .day - Seconds(day)
    return min(max(0, Int(share * Double(cells))), cells - 1)
  }

  private func totals(in time: Range<Seconds>) -> Line {
    let openings = timeline.openings
    let count =
      openings.partitionPoint { $0.start >= time.upperBound }
      - openings.partitionPoint { $0.start >= time.lowerBound }
    let (duration, isExact) = timeline.total(in: time)
    let length =
      duration < 60 ? duration.lengthText : ((duration / 60).rounded(.down) * 60).lengthText
    let style: Style = count == 0 && duration < 1 ? .faint : .plain
    let text = duration < 1 ? (isExact ? "-" : "?") : length
    let times = String(count).aligned(6)
    guard duration >= 1, !isExact else { return Line(times + text.aligned(13), style) }
    // Apart, the sign is all that needs Unicode's rules.
    return Line(times + "".aligned(12 - text.count)) + Self.atLeast + Line(text)
  }
}

extension String {
  func filling(_ width: Int) -> String {
    String(prefix(width)) + String(repeating: " ", count: Swift.max(0, width - count))
  }

  func aligned(_ width: Int) -> String {
    String(repeating: " ", count: Swift.max(0, width - count)) + self
  }
}
