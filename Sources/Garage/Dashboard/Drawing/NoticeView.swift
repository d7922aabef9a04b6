import GarageCore
import TerminalKit

/// The rows above the footer: why a link is down, and the latest news.
struct NoticeView {
  let notices: Notices
  let links: [LinkID: LinkState]
  let stopwatch: Stopwatch

  /// If not all of it fits, the oldest news goes first.
  func lines(width: Int, most: Int) -> [Line] {
    let reasons = links.values.compactMap {
      if case .down(let reason, retry: .some) = $0 { reason } else { nil }
    }
    var items = reasons.sorted().map { ($0, Tone.bad) }
    for notice in notices.current(at: stopwatch.now) where stopwatch.isBefore(notice.end) {
      // What stays until it is dismissed needs its time.
      let time = notice.tone == .bad ? stopwatch.time(of: notice.time).prefix(5) + " " : ""
      items.append((time + notice.text, notice.tone))
    }
    var lines: [Line] = []
    for (text, tone) in items.reversed() {
      let rows = Line.wrapping(text, to: width - 2, tone >= .warning ? tone.style : .plain)
      guard lines.isEmpty || lines.count + rows.count <= most else { break }
      let marked = rows.enumerated().map { Line($0 == 0 ? tone.mark + " " : "  ", tone.style) + $1 }
      lines = marked.prefix(most) + lines
    }
    return lines
  }
}

extension Tone {
  var style: Style {
    switch self {
    case .plain: .faint
    case .good: Style(.green)
    case .warning: Style(.yellow)
    case .bad: Style(.red)
    }
  }

  var mark: String {
    switch self {
    case .plain: "·"
    case .good: "✓"
    case .warning: "!"
    case .bad: "✗"
    }
  }
}
