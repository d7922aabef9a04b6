import GarageViews
import TerminalKit

extension TileView {
  var doorColour: Style.Colour {
    if status.isStuck || status.isObstructed { return .red }
    switch status.doorState {
    case .closed: return status.isOnlyAssumedClosed ? .yellow : .green
    case .opening, .closing: return .blue
    case .stopped, .offline: return .red
    case .open, .unknown: return .yellow
    }
  }

  func drawDoor(in area: Rect, on frame: inout Frame) {
    var text = area
    if area.width >= 30 {
      let width = min(area.width / 3, 2 * area.height + 5) | 1
      drawDoorway(in: area.inset(right: area.width - width), on: &frame)
      text = area.inset(left: width + 2)
    }
    var lines = doorWords
    if status.state.value != nil,
      let large = LargeText.lines(of: status.word, Style(doorColour), in: text, of: frame)
    {
      lines = large + [lines.dropFirst().reduce(lines[0]) { $0 + Line(" ") + $1 }]
    }
    frame.write(lines, in: text.middle(lines.count))
  }

  private var doorWords: [Line] {
    if isAbsent || status.state == .offline { return absence }
    guard status.state.value != nil else {
      return [Line("Push button", isConnected ? .bold : .faint), Line("has no state", .faint)]
    }
    let arrow = status.doorState == .opening ? " ▲" : status.doorState == .closing ? " ▼" : ""
    var lines = [Line(device.display(status.word) + arrow, Style(doorColour, .bold))]
    if let position = status.midwayText { lines.append(Line(position, Style(doorColour))) }
    if status.isAssumed { lines.append(Line(status.hint ?? "(assumed)", .faint)) }
    if status.isObstructed { lines.append(Line("! Obstructed", Style(.red, .bold))) }
    if status.isStuck { lines.append(Line("! Stuck", Style(.red, .bold))) }
    guard let since = status.since else { return lines }
    // A shut door is not worth a redraw every second.
    let isShut = status.doorState == .closed
    if isShut, stopwatch.isBefore(since.uptime + 60) { return lines }
    let lead = status.isSinceExact ? "for " : "for at least "
    return lines + [Line(lead + stopwatch.duration(since: since), isShut ? .faint : .plain)]
  }

  /// A door that does not report how far it is stands at half height between its ends.
  private func drawDoorway(in area: Rect, on frame: inout Frame) {
    let state = status.doorState
    let style = state.isKnown ? Style(doorColour) : .faint
    for x in [area.x, area.right - 1] {
      frame.fill(Rect(x: x, y: area.y, width: 1, height: area.height), with: "│", .faint)
    }
    let opening = area.inset(left: 1, right: 1)
    guard state.isKnown else {
      return frame.write(Line("?", style), in: opening.middle(1), .centre)
    }
    let covered = Int(Double(area.height) * (1 - (status.position ?? 50) / 100))
    let midway = max(1, min(covered, area.height - 1))
    let panels = state == .closed ? area.height : state == .open ? 1 : midway
    frame.fill(opening.inset(bottom: area.height - panels), with: "▆", style)
    guard state.isMoving else { return }
    let gap = opening.inset(top: panels)
    let beat = status.isStuck ? 0 : stopwatch.beat()
    let arrow = state == .opening ? "▲" : "▼"
    let phase = beat % max(2, gap.height)
    let row = state == .opening ? gap.height - 1 - phase : phase
    frame.write(Line("\(arrow) \(arrow) \(arrow)", style), in: gap.row(row), .centre)
  }
}
