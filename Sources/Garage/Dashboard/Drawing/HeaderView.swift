import GarageCore
import TerminalKit
import TextKit

/// The top row: the screens' tabs, the connection light and the time.
struct HeaderView {
  let board: Board
  let links: [LinkID: LinkState]
  let stopwatch: Stopwatch

  func draw(on frame: inout Frame) {
    let row = frame.bounds.row(0).inset(left: 1, right: 1)
    let isRoomy = row.width >= 60
    let right = light + Line(isRoomy ? "  " + stopwatch.clock() : "", .faint)
    let hasTabs = board.screens.count > 1
    let name = Line(isRoomy || !hasTabs ? "garagectl  " : "", .bold)
    let room = row.inset(right: right.columns + 1)
    frame.write(name + (hasTabs ? tabs(width: room.width - name.columns) : Line()), in: room)
    frame.write(right, in: row, .right)
  }

  /// Starts further along when the chosen tab would not fit.
  private func tabs(width: Int) -> Line {
    var tabs = board.screens.enumerated().map { index, screen in
      let alert = Line(board.hasAlert(screen: index) ? "!!" : "", Style(.red, .bold))
      if index == board.screen { return Line("[\(screen.name)]", Style(.cyan, .bold)) + alert }
      let mark = Line(board.needsAttention(screen: index) ? "!" : " ", Style(.yellow, .bold))
      return Line(" " + screen.name, .faint) + (alert.columns > 0 ? alert : mark)
    }[...]
    while tabs.startIndex < board.screen,
      tabs[...board.screen].reduce(2, { $0 + $1.columns + 1 }) > width
    {
      tabs.removeFirst()
    }
    let start = Line(tabs.startIndex > 0 ? "…" : "", .faint)
    return tabs.dropFirst().reduce(start + tabs[tabs.startIndex]) { $0 + Line(" ") + $1 }
  }

  private var light: Line {
    let states = links.values
    let up = states.count { $0 == .up }
    let retry = states.compactMap { if case .down(_, let retry) = $0 { retry } else { nil } }.min()
    let wait = retry.map { "retry in " + stopwatch.countdown(to: $0) }
    if states.isEmpty { return Line() }
    if up == states.count { return Line("● Connected", Style(.green)) }
    if up > 0 {
      return Line("◐ \(up) of \(states.count) up" + (wait.map { ", " + $0 } ?? ""), Style(.yellow))
    }
    if states.contains(.connecting) { return Line("◐ Connecting", Style(.yellow)) }
    return Line(wait.map { "○ Down, " + $0 } ?? "○ Disconnected", Style(.red, .bold))
  }
}
