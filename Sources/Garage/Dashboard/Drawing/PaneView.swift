import TerminalKit
import TextKit

/// The log, or the MQTT messages, with the newest at the bottom.
struct PaneView {
  let area: Rect
  let isFocused: Bool
  let stopwatch: Stopwatch

  func draw(_ pane: Pane, of dashboard: Dashboard, on frame: inout Frame) {
    let newer = pane == .log ? dashboard.log.offset : dashboard.messages.offset
    let inside = frame.box(
      area, isFocused ? Style(.cyan) : .faint, isHeavy: isFocused,
      title: Line(pane == .log ? "Log" : "MQTT messages", .bold),
      footnote: Line(newer > 0 ? "▼ \(newer) newer" : "", Style(.cyan)))
    let lines =
      switch pane {
      case .log:
        dashboard.log.above.suffix(inside.height).flatMap { self.lines(of: $0, inside.width) }
      case .messages: dashboard.messages.above.suffix(inside.height).map(line(of:))
      }
    frame.write(lines.isEmpty ? [Line("Empty", .faint)] : lines.suffix(inside.height), in: inside)
  }

  /// An entry starts with its full time. Today's need only the time of day.
  private func lines(of entry: String, _ width: Int) -> [Line] {
    let stamp = entry.prefix { $0 != " " }
    guard stamp.dropFirst(10).first == "T" else { return Line.wrapping(entry, to: width) }
    let isToday = stopwatch.formatter.timestamp(stopwatch.now).iso.hasPrefix(stamp.prefix(10))
    let time = stamp.dropFirst(11).prefix(8)
    let lead = Line(isToday ? "\(time) " : "\(stamp.dropFirst(5).prefix(5)) \(time) ", .faint)
    let indent = Line(repeating: " ", count: lead.columns)
    return Line.wrapping(String(entry.dropFirst(stamp.count)), to: width - lead.columns)
      .enumerated().map { ($0 == 0 ? lead : indent) + $1 }
  }

  private func line(of message: MessageRecord) -> Line {
    let time = Line(area.width >= 50 ? stopwatch.time(of: message.time) + " " : "", .faint)
    let way = message.kind == .sent ? Line("out ", Style(.magenta, .bold)) : Line("in  ", .faint)
    let payload = String(decoding: message.payload, as: UTF8.self)
    return time + way + Line(message.topic.clipped(to: 200) + " ", Style(.cyan))
      + Line(message.kind == .retained ? "(retained) " : "", .faint)
      + (payload.isEmpty ? Line("(empty)", .faint) : Line(payload))
  }
}
