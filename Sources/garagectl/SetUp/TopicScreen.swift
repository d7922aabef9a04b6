import GarageViews
import Platform
import SystemKit
import TerminalKit
import TextKit

/// The live table of `topics`.
final class TopicScreen {
  private(set) var isOver = false
  private let filter: String
  private let table: () -> TopicTable
  private var display: Display?
  private var signals: Cancellable?
  private var isNewestFirst = false
  private var top = 0
  /// How much of each value has been scrolled off to the left.
  private var skipped = 0
  private var pageHeight = 1

  /// Nil if there is no terminal to draw on.
  init?(_ filter: String, on loop: EventLoop, table: @escaping () -> TopicTable) {
    let capabilities = Capabilities(variable: ThisProcess.variable)
    guard capabilities.canDraw, FullScreen.isPossible else { return nil }
    self.filter = filter
    self.table = table
    display = Display(
      on: loop, hasColour: capabilities.hasColour,
      picture: { [unowned self] in picture($0, isASCII: !capabilities.hasUnicode) },
      handle: { [unowned self] in react(to: $0) })
    display?.setNeedsFrame()
    signals = loop.on(Signal.ending) { [unowned self] _ in isOver = true }
  }

  func close() {
    display.take()?.close()
    signals?.cancel()
  }

  private func react(to input: Display.Input) {
    switch input {
    case .hungUp, .key(.character("q")), .key(.escape), .key(.control("c")): isOver = true
    case .key(.character("r")): (isNewestFirst, top) = (!isNewestFirst, 0)
    case .key(.up), .key(.character("k")): top -= 1
    case .key(.down), .key(.character("j")): top += 1
    case .key(.left), .key(.character("h")): skipped = max(0, skipped - 20)
    case .key(.right), .key(.character("l")): skipped = min(TopicTable.longestValue, skipped + 20)
    case .key(.pageUp): top -= pageHeight
    case .key(.pageDown), .key(.character(" ")): top += pageHeight
    case .key(.home): top = 0
    case .key(.end): top = table().count
    case .key, .suspended: return
    }
    display?.setNeedsFrame()
  }

  private func picture(_ size: Size, isASCII: Bool) -> Display.Picture {
    let (table, now) = (table(), Clock.uptime)
    pageHeight = max(1, size.height - 2)
    top = max(0, min(top, table.count - pageHeight))
    let rows = table.sorted(newestFirst: isNewestFirst).dropFirst(top).prefix(pageHeight)
    let cells = rows.map { table.cells(of: $0, skipping: skipped, at: now) }
    let texts = Table.lines([TopicTable.heading] + cells)
    let isFresh = rows.map { row in row.heard.map { now - $0 < 2 } ?? false }
    let styles: [Style] = [.bold] + isFresh.map { $0 ? Style(.yellow, .bold) : .plain }
    var frame = Frame(size, isASCII: isASCII)
    frame.write(zip(texts, styles).map { Line($0, $1) }, in: frame.bounds)
    let count = "\(table.count)\(table.isIncomplete ? "+" : "") on \(filter.escaped)"
    let keys = "r \(isNewestFirst ? "by name" : "newest first")   arrows scroll   q quit"
    frame.write(Line("\(count)   \(keys)", .faint), in: frame.bounds.lastRow)
    // A huge table is sorted less often, so that most of the time goes to listening.
    return (frame, now + max(0.25, 10 * (Clock.uptime - now)))
  }
}
