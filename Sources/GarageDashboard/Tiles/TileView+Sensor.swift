import GarageCore
import GarageViews
import TerminalKit
import TextKit

extension TileView {
  func drawSensor(in area: Rect, on frame: inout Frame) {
    let value = (status.condition.value ?? "").clipped(to: 400)
    guard Double(decimal: value) != nil else {
      let lines = Line.wrapping(device.display(value), to: area.width, .bold)
      frame.write(lines, in: area.middle(lines.count))
      if lines.count > area.height { frame.write(Line("…"), in: area.lastRow, .right) }
      return
    }
    let rest = drawNumber(value, .bold, in: area, on: &frame)
    let graph = Graph(tile.history.suffix(area.width))
    frame.write(graph.lines(height: rest.height, Style(.blue)), in: rest, .right)
    let range = Line(graph.rangeText, .faint)
    if rest.y == area.y + 1, range.columns + device.display(value).columns + 2 <= area.width {
      frame.write(range, in: area, .right)
    }
  }

  /// Draws a value with its unit, in large digits if there is room. Returns the rows below it.
  func drawNumber(_ value: String, _ style: Style, in area: Rect, on frame: inout Frame) -> Rect {
    let whole = device.display(value)
    let unit = Line(" " + whole.dropFirst(value.count).trimmed(), style)
    guard area.height >= 5, !frame.isASCII, var rows = LargeDigits.lines(of: value, style),
      rows[0].columns + unit.columns <= area.width
    else {
      frame.write(Line(whole, style), in: area)
      return area.inset(top: 1)
    }
    rows[rows.count - 1] += unit
    frame.write(rows, in: area)
    return area.inset(top: rows.count)
  }
}
