import GarageCore
import GarageViews
import TerminalKit
import TextKit

extension TileView {
  private var isPending: Bool { tile.activity != nil }

  func drawSwitch(in area: Rect, on frame: inout Frame) {
    let isOn = tile.value == .power(isOn: true)
    let style = isPending ? Style(.yellow) : isOn ? Style(.green, .bold) : .faint
    let word = Line(isOn ? "On" : "Off", isOn || isPending ? style : .bold)
    let now = Line(isPending ? device.display(status.state.text) + " → " : "", .faint)
    let large = LargeText.lines(of: tile.value?.text ?? "", style, in: area, of: frame) ?? []
    let block = area.middle(large.count + 1)
    frame.write(large + [now + word], in: block)
    frame.write(Line(isOn ? "━━━●" : "○───", style), in: block.lastRow, .right)
  }

  func drawSlider(_ slider: Slider, in area: Rect, on frame: inout Frame) {
    let value = tile.value?.text ?? ""
    let block = area.height >= 5 ? area : area.middle(2)
    let rest = drawNumber(value, isPending ? Style(.yellow) : .bold, in: block, on: &frame)
    let filled = Int(slider.fraction(at: Double(value) ?? 0) * Double(max(0, area.width - 1)) + 0.5)
    let style = Style(isPending ? .yellow : .green)
    let track =
      Line(repeating: "━", count: filled, style)
      + (isSliding ? Line("█", Style(.cyan)) : Line("●", style))
      + Line(repeating: "─", count: area.width - 1 - filled, .faint)
    let scale = rest.middle(2)
    frame.write(track, in: scale)
    frame.write(Line(slider.range.lowerBound.plainText, .faint), in: scale.row(1))
    frame.write(Line(slider.range.upperBound.plainText, .faint), in: scale.row(1), .right)
  }

  func drawButton(in area: Rect, on frame: inout Frame) {
    guard area.height >= 5 else {
      return frame.write(Line("[ Press ]", actionStyle), in: area.middle(1), .centre)
    }
    let face = frame.box(
      area.centring(Size(width: 13, height: 3)), Style(actionStyle.colour, .faint))
    frame.write(Line("Press", actionStyle), in: face, .centre)
  }

  /// As many of the steps as fit, with the running one marked.
  func drawScene(_ scene: Scene, in area: Rect, on frame: inout Frame) {
    let running = tile.step
    let first = max(0, min(running ?? 0, scene.steps.count - area.height))
    var lines = scene.steps.enumerated().dropFirst(first).prefix(area.height).map { place, step in
      place == running
        ? Line("▶ " + step.label, Style(.yellow, .bold))
        : Line("· ", .faint) + Line(step.label, isConnected ? .plain : .faint)
    }
    let hidden = scene.steps.count - first - lines.count
    if hidden > 0, lines.count > 1 {
      lines[lines.count - 1] = Line("  and \(hidden + 1) more", .faint)
    }
    frame.write(lines, in: area.middle(lines.count))
  }

  private var actionStyle: Style {
    guard isConnected else { return .faint }
    let isFresh = tile.outcome.map { stopwatch.isBefore($0.time.uptime + 0.3) } ?? false
    return Style(.magenta, .bold, isReversed: isFresh)
  }
}
