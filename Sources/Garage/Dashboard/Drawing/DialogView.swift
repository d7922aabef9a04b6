import TerminalKit
import TextKit

/// A box in the middle, with all else faded.
struct DialogView {
  let stopwatch: Stopwatch

  func draw(_ dialog: Dialog, over board: Board, alerts: [RaisedAlert], on frame: inout Frame) {
    if case .search = dialog { return }
    frame.fade()
    let width = min(frame.size.width - 4, 44)
    switch dialog {
    case .search: break
    case .help(let first): drawHelp(from: first, on: &frame)
    // It keeps its lines between frames, so the dashboard draws it.
    case .history: break
    case .alerts(let chosen): draw(alerts, chosen: chosen, on: &frame)
    case .agent(let menu):
      if let tile = board[menu.device.name] { draw(menu, of: tile, width: width, on: &frame) }
    case .question(let question):
      let keys = [("y", "yes"), ("n", "no")].map(KeyGuide.line(of:))
      let body =
        Line.wrapping(question.text, to: width, .bold) + Line.wrapping(question.detail, to: width)
      // A yes is offered only once it would count.
      let answers = stopwatch.isBefore(question.armed) ? Line() : keys[0] + Line("    ") + keys[1]
      let inside = box(
        Size(width: width, height: body.count + 4), .yellow, title: "Confirm",
        footnote: stopwatch.countdown(to: question.end), on: &frame)
      frame.write([Line()] + body + [Line(), answers], in: inside, .centre)
    case .mailAddress(let field):
      let inside = box(
        Size(width: width, height: 3), .cyan, title: "Mail the log",
        footnote: "Enter sends, Esc cancels", on: &frame)
      let typed = Line(String(field.text.suffix(max(0, width - 6))))
      frame.write(Line("To: ", .faint) + typed + Line("_", Style(.cyan, .bold)), in: inside.row(1))
    }
  }

  private func drawHelp(from first: Int, on frame: inout Frame) {
    let lines = KeyGuide.all.map { hint in
      Line(hint.key, Style(.cyan, .bold)) + Line(repeating: " ", count: 11 - hint.key.columns)
        + Line(hint.effect)
    }
    let fits = lines.count + 2 <= frame.size.height
    let inside = box(
      Size(width: lines.map(\.columns).max() ?? 0, height: lines.count), .cyan, title: "Keys",
      footnote: fits ? "Esc closes" : "↓↑ scroll, Esc closes", on: &frame)
    frame.write(Array(lines.dropFirst(min(first, lines.count - inside.height))), in: inside)
  }

  func box(
    _ inside: Size, _ colour: Style.Colour, title: String, footnote: String, on frame: inout Frame
  ) -> Rect {
    let area = frame.bounds.centring(Size(width: inside.width + 4, height: inside.height + 2))
    frame.fill(area)
    return frame.box(
      area, Style(colour), isHeavy: true, title: Line(title, Style(colour, .bold)),
      footnote: Line(footnote, .faint))
  }
}
