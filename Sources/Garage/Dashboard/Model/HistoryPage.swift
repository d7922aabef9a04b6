import GarageCore
import GarageHistory
import TerminalKit
import TextKit

/// One tile's history, in front of the others.
struct HistoryPage {
  private static let periods: [(name: String, length: Seconds)] = [
    ("24 hours", .day), ("7 days", 7 * .day), ("30 days", 30 * .day), ("year", 365 * .day),
  ]

  let device: Device
  private var period: Int
  private var history: DeviceHistory?
  /// The lines, and the size that they were made for.
  private var content: (size: Size, lines: [Line])?
  private var firstLine = 0

  init(_ device: Device) {
    self.device = device
    period = device.kind == .door ? 1 : 0
  }

  var request: Dashboard.Request {
    .history(of: device.name, overLast: Self.periods[period].length)
  }

  mutating func show(_ loaded: DeviceHistory) {
    guard loaded.device.name == device.name else { return }
    (history, content, firstLine) = (loaded, nil, 0)
  }

  /// Returns what must be loaded.
  mutating func move(_ direction: Direction) -> [Dashboard.Request] {
    guard direction == .left || direction == .right else {
      firstLine += direction.rows(page: content?.size.height ?? 1)
      return []
    }
    let next = period + (direction == .left ? 1 : -1)
    guard Self.periods.indices.contains(next) else { return [] }
    period = next
    return [request]
  }

  /// An alert must not be hidden, so the `news` stays in view below.
  mutating func draw(on frame: inout Frame, news: [Line]) {
    let area = frame.bounds.inset(bottom: news.count)
    let size = Size(width: max(1, area.width - 4), height: max(1, area.height - 2))
    if let history, content?.size != size {
      let view = HistoryView(history, Calendar(now: history.time.upperBound))
      let graph = view.graph(width: size.width, height: min(16, size.height - 8))
      content = (
        size, [view.heading, Line()] + graph + (graph.isEmpty ? [] : [Line()]) + view.list
      )
    }
    let lines = content?.lines ?? []
    firstLine = max(0, min(firstLine, lines.count - size.height))
    let keys = "←→ longer, shorter  \(lines.count > size.height ? "↓↑ scroll  " : "")Esc closes"
    frame.fill(frame.bounds)
    frame.write(news, in: frame.bounds.inset(top: area.height).inset(left: 1, right: 1))
    let inside = frame.box(
      area, Style(.cyan), isHeavy: true,
      title: Line("History: the last \(Self.periods[period].name)", Style(.cyan, .bold)),
      footnote: Line(keys, .faint))
    frame.write(Array(lines.dropFirst(firstLine).prefix(size.height)), in: inside)
  }
}

extension Dashboard {
  /// How many values a tile's graph holds.
  package static var graphLength: Int { Tile.historyLength }

  /// Answers a `history` request.
  package mutating func show(_ history: DeviceHistory) {
    guard case .history(var page) = dialog else { return }
    page.show(history)
    dialog = .history(page)
  }

  package mutating func closeHistory() {
    if case .history = dialog { dialog = nil }
  }

  /// Puts earlier values in front of those that the tiles' graphs have, by the device's name.
  package mutating func prefill(_ numbers: [String: [Double]]) {
    for (name, values) in numbers { board[name]?.prefill(values) }
  }

  mutating func openHistory() -> [Request] {
    guard let page = board.selected.map({ HistoryPage($0.device) }) else { return [] }
    dialog = .history(page)
    return [page.request]
  }

  mutating func use(_ page: HistoryPage, with key: Key) -> [Request] {
    var page = page
    let requests = Direction(key).map { page.move($0) }
    let closes = [.escape, .character("q"), .character("H")].contains(key)
    dialog = closes ? nil : .history(page)
    return requests ?? []
  }
}
