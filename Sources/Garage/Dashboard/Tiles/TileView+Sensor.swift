import GarageViews
import TerminalKit
import TextKit

extension TileView {
  func drawSensor(in area: Rect, on frame: inout Frame) {
    let value = (status.state.value?.text ?? "").clipped(to: 400)
    guard Double(reading: value) != nil else {
      let lines = Line.wrapping(device.display(value), to: area.width, .bold)
      frame.write(lines, in: area.middle(lines.count))
      if lines.count > area.height { frame.write(Line("…"), in: area.lastRow, .right) }
      return
    }
    let rest = drawNumber(value, .bold, in: area, on: &frame)
    let graph = Graph(tile.history.suffix(area.width))
    frame.fill(rest.lastRow, with: ".", .faint)
    frame.write(graph.lines(height: rest.height, Style(.blue)), in: rest, .right)
    let range = Line(graph.rangeText, .faint)
    let isLarge = rest.y > area.y + 1
    if range.columns + (isLarge ? 3 : 1) * device.display(value).columns + 2 <= area.width {
      frame.write(range, in: area.row(isLarge ? 1 : 0), .right)
    }
  }

  /// Draws a value with its unit, and in large digits too if there is room. Returns the rows below.
  func drawNumber(_ value: String, _ style: Style, in area: Rect, on frame: inout Frame) -> Rect {
    let plain = Line(device.display(value), style)
    let room = area.inset(right: plain.columns + 1)
    guard let large = LargeText.lines(of: value, style, in: room, of: frame) else {
      frame.write(plain, in: area)
      return area.inset(top: 1)
    }
    frame.write(large, in: area)
    frame.write(plain, in: area, .right)
    return area.inset(top: large.count)
  }
}
