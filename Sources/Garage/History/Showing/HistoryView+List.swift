import GarageCore
import TerminalKit
import TextKit

extension HistoryView {
  private struct Row {
    let time: Seconds
    /// Those after the time. The last may run across the remaining columns.
    let cells: [String]
    var style = Style.plain
  }

  /// A door's openings, or another device's changes, with whatever else happened and the gaps.
  package var list: [Line] {
    var rows = timeline?.openings.map(row(of:)) ?? []
    let lead = timeline == nil ? [] : [""]
    let isNamed = timeline?.isNamed
    for index in history.entriesInTime.indices {
      // An opening has the press in its own row, unless the command failed.
      if isNamed?[index] == true, history.entries[index].exit ?? 0 == 0 { continue }
      guard let (text, style) = text(of: history.entries[index]) else { continue }
      rows.append(Row(time: history.entries[index].time, cells: lead + [text], style: style))
    }
    guard !rows.isEmpty else { return gapNote }
    for gap in history.gaps {
      let end =
        gap.upperBound >= calendar.now ? "now" : calendar.end(gap.upperBound, after: gap.lowerBound)
      let cells = timeline == nil ? ["not watched until \(end)"] : [end, "not watched"]
      rows.append(Row(time: gap.lowerBound, cells: cells, style: .faint))
    }
    rows.sort { $0.time < $1.time }
    return lines(of: rows)
  }

  /// The gaps in one line.
  package var gapNote: [Line] {
    let gaps = history.gaps
    guard !gaps.isEmpty else { return [] }
    let length = gaps.reduce(0) { $0 + $1.length }.lengthText
    return [Line("not watched for \(length) (\(gaps.count.counting("gap")))", .faint)]
  }

  private func lines(of rows: [Row]) -> [Line] {
    let hasOpenings = timeline?.openings.isEmpty == false
    var table =
      hasOpenings
      ? [(["day", "from", "until", "open for", "opened by", "closed by"], Style.faint)] : []
    var lastDay: Int?
    for row in rows {
      let day = calendar.day(of: row.time)
      let time = calendar.timeOfDay(row.time, withSeconds: timeline == nil)
      table.append(([day == lastDay ? "" : calendar.name(of: day), time] + row.cells, row.style))
      lastDay = day
    }
    // All but the last cell of a row are ASCII.
    var widths = [Int](repeating: 0, count: 6)
    for (cells, _) in table {
      for column in 0..<cells.count - 1 {
        widths[column] = max(widths[column], cells[column].utf8.count)
      }
    }
    var bytes: [UInt8] = []
    return table.map { cells, style in
      bytes.removeAll(keepingCapacity: true)
      let last = cells.lastIndex { !$0.isEmpty } ?? 0
      for column in 0..<last where widths[column] > 0 {
        let end = bytes.count + widths[column] + 2
        bytes.append(text: cells[column])
        bytes += repeatElement(UInt8(ascii: " "), count: end - bytes.count)
      }
      bytes.append(text: cells[last])
      return Line(String(decoding: bytes, as: UTF8.self), style)
    }
  }

  private func row(of opening: Opening) -> Row {
    let isKnownOpen = timeline?.open.ranges.last?.upperBound ?? 0 >= calendar.now
    let end =
      opening.end.map { (opening.isEndSeen ? "" : "by ") + calendar.end($0, after: opening.start) }
      ?? (isKnownOpen ? "now" : "?")
    let length = opening.duration.lengthText(isExact: opening.isExact)
    return Row(
      time: opening.start, cells: [end, length, opening.opener.text, opening.closer?.text ?? ""])
  }

  /// Nil for what an opening says already.
  private func text(of entry: HistoryEntry) -> (String, Style)? {
    let state = entry.state ?? ""
    switch entry.kind {
    case .state:
      let isKnown = HistoryEntry.isKnown(state)
      guard timeline == nil || !isKnown else {
        return entry.previous == "offline" ? ("back, and \(state)", .faint) : nil
      }
      let note =
        entry.message
        ?? (entry.isChangeSeen || entry.isMessage || !isKnown ? nil : "change not seen")
      return (state + (note.map { " (\($0))" } ?? ""), isKnown ? .plain : .faint)
    case .command:
      let command = [entry.verb, entry.state, "by", entry.by?.text].compactMap { $0 }.joined(
        separator: " ")
      guard let exit = entry.exit else { return ("\(command): sent, outcome unknown", .plain) }
      guard exit != 0 else {
        let isIdle = timeline != nil && !entry.isPress
        return (command + (isIdle ? ": nothing to send" : ""), isIdle ? .faint : .plain)
      }
      let outcome = exit == ExitCode.refused.rawValue ? "refused" : "failed"
      return ("\(command) \(outcome): \(entry.message ?? "exit \(exit)")", Style(.red))
    case .press:
      let sender = (entry.by ?? .otherClient).text
      return ("\(sender) sent \(entry.verb ?? "a command")", .plain)
    case .alert:
      let isClear = entry.verb == Notice.Kind.clear.rawValue
      let lead = isClear ? "all clear" : entry.verb ?? "alert"
      return ("\(lead): \(entry.message ?? state)", Style(isClear ? .green : .yellow))
    case .notice:
      let kind = entry.verb.flatMap(NoticeOutcome.Kind.init) ?? .lost
      let lead = kind == .held ? "held back:" : kind.rawValue
      let style: Style = kind == .delivered ? .faint : Style(kind == .lost ? .red : .yellow)
      return ("\(lead) \(entry.message ?? "")", style)
    case .obstruction:
      return state == "clear" ? ("no longer obstructed", .plain) : (state, Style(.yellow))
    case .stuck: return ("stuck \(state)", Style(.yellow))
    }
  }
}

extension Opening.Cause {
  fileprivate var text: String {
    switch self {
    case .press(let actor): actor.text
    case .nothingSeen: "nothing seen"
    case .reconnect: "its reconnect?"
    case .notWatched: "not watched"
    }
  }
}
