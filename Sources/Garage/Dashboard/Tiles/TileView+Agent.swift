import TerminalKit

extension TileView {
  /// As many of its controls as fit.
  func drawAgent(in area: Rect, on frame: inout Frame) {
    var values = (app?.controls ?? []).compactMap { control in
      status.controls[control.name].map { (name: control.name, value: $0) }
    }
    let room = max(0, area.height - 1)
    if values.count > room {
      let shown = values.prefix(max(0, room - 1))
      let rest = "\(shown.isEmpty ? "" : "and ")\(values.count - shown.count) more"
      values = Array((shown + [(rest, "")]).prefix(room))
    }
    let block = area.middle(values.count + 1)
    frame.write(Line("● Online", Style(.green, .bold)), in: block.row(0))
    for (index, control) in values.enumerated() {
      frame.write(Line(control.name, .faint), in: block.row(index + 1))
      frame.write(Line(" " + control.value), in: block.row(index + 1), .right)
    }
  }

  /// The app's icon counts where the config has none.
  var icon: String {
    var device = device
    device.icon = device.icon ?? app?.icon
    return device.tileIcon
  }
}

extension DialogView {
  func draw(_ menu: AgentMenu, of tile: Tile, width: Int, on frame: inout Frame) {
    let height = max(1, min(menu.names.count, frame.size.height - 2))
    let isNumber = if case .whole = menu.control?.values { true } else { false }
    let inside = box(
      Size(width: width, height: height), .cyan, title: tile.title,
      footnote: (isNumber ? "←→, " : "") + "Enter sends, Esc closes", on: &frame)
    let rows = menu.names.enumerated().dropFirst(max(0, menu.selection - height + 1))
    for (row, (index, name)) in rows.prefix(height).enumerated() {
      let isChosen = index == menu.selection
      let style = isChosen ? Style(.cyan, .bold) : .plain
      frame.write(Line((isChosen ? "▶ " : "  ") + name, style), in: inside.row(row))
      guard index < menu.app.controls.count else { continue }
      let draft = isChosen ? menu.draft.map { " → \($0)" } : nil
      let value = Line(tile.status.controls[name] ?? "?", style) + Line(draft ?? "", Style(.yellow))
      frame.write(value, in: inside.row(row), .right)
    }
  }
}
