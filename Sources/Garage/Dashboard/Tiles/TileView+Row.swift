import GarageViews
import TerminalKit

extension TileView {
  /// The tile as one line of the list: its title, and at the right its state.
  func drawRow(in area: Rect, on frame: inout Frame) {
    let row = area.inset(right: 1)
    let lead = Line(isSelected ? "▶" : " ", Style(.cyan, .bold)) + alertMark
    let room = row.inset(left: lead.columns)
    let state = rowState
    let stateWidth = min(state.columns, max(room.width / 2, room.width - tile.title.columns - 1))
    let titleRoom = room.inset(right: stateWidth + 1)
    let title = titles.fit(tile.title, into: titleRoom.width)
    frame.write(lead, in: row)
    frame.write(Line(title, isSelected ? Style(.cyan, .bold) : .plain), in: titleRoom)
    frame.write(state, in: room.inset(left: room.width - stateWidth))
  }

  private var rowState: Line {
    if tile.activity != nil { return footnote(width: 20) }
    if let code = tile.outcome?.code, code != .done, !isAbsent, device.kind != .door {
      return footnote(width: 20)
    }
    if isAbsent || status.state == .offline { return absence[0] }
    guard status.state.value != nil else { return Line(device.kind.rawValue, .faint) }
    let text = status.stateText.clipped(to: 80) + (planText.map { ", " + $0 } ?? "")
    return Line(text, device.kind == .door ? Style(doorColour, .bold) : .bold)
  }
}
