import GarageViews
import TerminalKit
import TextKit

extension Dashboard {
  /// The screen as it is now, and the uptime at which time alone will change it.
  package mutating func frame(_ size: Size, isASCII: Bool = false, from formatter: TimeFormatter)
    -> (frame: Frame, expiry: Seconds)
  {
    var frame = Frame(size, isASCII: isASCII)
    let stopwatch = Stopwatch(formatter)
    let body = frame.bounds.inset(top: size.height > 32 ? 2 : 1, bottom: 1)
    let news = NoticeView(notices: notices, links: links, stopwatch: stopwatch)
      .lines(width: size.width - 2, most: max(2, size.height / 4))
    let (tiles, panes) = divide(body.inset(bottom: 1))

    board.fit(into: tiles.size)
    // News covers tiles rather than moving them, but never the chosen one.
    board.select(board.selection, covering: panes.isEmpty ? max(0, news.count - 1) : 0)
    drawTiles(in: tiles, on: &frame, stopwatch)
    for (pane, area) in panes {
      paneHeights[pane] = max(1, area.height - 2)
      PaneView(area: area, isFocused: focus == pane, stopwatch: stopwatch)
        .draw(pane, of: self, on: &frame)
    }
    let strip = body.inset(top: max(0, body.height - news.count))
    frame.fill(strip)
    frame.write(news, in: strip.inset(left: 1, right: 1))
    HeaderView(board: board, links: links, stopwatch: stopwatch).draw(on: &frame)
    drawFooter(on: &frame)
    if let dialog {
      DialogView(stopwatch: stopwatch).draw(dialog, over: board, alerts: alerts, on: &frame)
    }
    if case .history(var page) = dialog {
      page.draw(on: &frame, news: news)
      dialog = .history(page)
    }
    return (frame, stopwatch.expiry)
  }

  /// Panes go below the tiles, side by side if there is room.
  private func divide(_ area: Rect) -> (tiles: Rect, panes: [(Pane, Rect)]) {
    let shown = memory.shownPanes
    let isStacked = shown.count > 1 && area.width < 110
    let each = min(14, max(4, area.height / (isStacked ? 4 : 3)))
    let tiles = area.inset(bottom: shown.isEmpty ? 0 : each * (isStacked ? 2 : 1))
    let panes = shown.enumerated().map { index, pane in
      if isStacked {
        return (pane, Rect(y: tiles.bottom + index * each, width: area.width, height: each))
      }
      let (left, right) = (index * area.width / shown.count, (index + 1) * area.width / shown.count)
      return (pane, Rect(x: left, y: tiles.bottom, width: right - left, height: each))
    }
    return (tiles, panes)
  }

  private func drawTiles(in area: Rect, on frame: inout Frame, _ stopwatch: Stopwatch) {
    guard board.count > 0 else {
      let text =
        board.search.isEmpty
        ? "Nothing to show here yet. Try `garagectl discover`, or `garagectl add`."
        : "No device has that in its name. Esc ends the search."
      let lines = Line.wrapping(text, to: area.width - 4, .faint)
      return frame.write(
        lines, in: area.centring(Size(width: area.width, height: lines.count)), .centre)
    }
    frame.clip = area
    defer { frame.clip = frame.bounds }
    let grid = board.grid
    for place in grid.rows.dropFirst(board.firstRow).prefix(grid.visibleRows + 1).joined() {
      let tile = board.tile(at: place)
      let isSelected = place == board.selection && focus == nil
      let view = TileView(
        tile: tile, isSelected: isSelected, isSliding: isSelected && isSliding,
        isConnected: isConnected(tile), app: app(of: tile.device), titles: board.titles,
        stopwatch: stopwatch
      )
      let rect = grid.rect(of: place, in: area, firstRow: board.firstRow)
      board.isList ? view.drawRow(in: rect, on: &frame) : view.draw(in: rect, on: &frame)
    }
  }

  private func drawFooter(on frame: inout Frame) {
    let row = frame.bounds.lastRow.inset(left: 1, right: 1)
    let rows = board.grid.rows
    let above = rows.prefix(board.firstRow).joined().count
    let below = rows.dropFirst(board.firstRow + board.grid.visibleRows).joined().count
    let marks = [above > 0 ? " ▲ \(above)" : "", below > 0 ? " ▼ \(below)" : ""]
    let more = Line(marks.joined(), Style(.cyan))
    frame.write(more, in: row, .right)
    let search = Line(board.search.isEmpty ? "" : "/\(board.search)  ", Style(.yellow))
    guard case .search(let field)? = dialog else {
      let keys = KeyGuide.line(of: hints, width: row.width - more.columns - search.columns)
      return frame.write(search + keys, in: row)
    }
    let typed =
      Line("/" + field.text.suffix(max(0, row.width - 30))) + Line("_  ", Style(.cyan, .bold))
    let keys = [("Enter", "keep"), ("Esc", "cancel")].map(KeyGuide.line(of:))
    frame.write(typed + keys[0] + Line("  ") + keys[1], in: row.inset(right: more.columns))
  }
}
