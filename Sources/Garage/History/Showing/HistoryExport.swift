import JSON
import TextKit

/// Histories for programs: a line of JSON or CSV for each event, the oldest first.
///
/// Ten years of one sensor are 130,000 lines, so they are put together as bytes.
package struct HistoryExport {
  package enum Format: Sendable {
    case json, csv
  }

  private enum Column: Int, CaseIterable {
    case time, event, name, kind, state, previous, min, max, verb, exit, by, message, until
  }

  /// An event, by its place in one of a history's lists.
  private struct Item {
    enum List {
      case gaps, entries, hours, minutes
    }

    let time: Seconds
    let list: List
    let history: Int32
    let index: Int32
  }

  private let format: Format
  private let calendar: Calendar
  private let keys = Column.allCases.map { "\($0 == .time ? "{" : ",")\"\($0)\":" }
  private var bytes: [UInt8] = []
  private var column = 0
  /// What stands around the times of one day.
  private var date = (day: -1, offset: 0, start: "", zone: "")
  /// The event, name and kind of each history's lines, as they were first written.
  private var heads: [[[UInt8]]] = []

  package init(_ format: Format, _ calendar: Calendar) {
    self.format = format
    self.calendar = calendar
  }

  /// `write` gets the text in pieces, and returns whether it wants more.
  package mutating func export(
    _ histories: [DeviceHistory], gaps: [Range<Seconds>], to write: ([UInt8]) -> Bool
  ) {
    if format == .csv {
      bytes += (Column.allCases.map { "\($0)" }.joined(separator: ",") + "\n").utf8
    }
    heads = histories.map { _ in HistoryEntry.Kind.allCases.map { _ in [] } }
    for item in Self.items(of: histories, gaps: gaps) {
      let (place, index) = (Int(item.history), Int(item.index))
      add(.time, time: item.time)
      switch item.list {
      case .gaps:
        add(.event, "gap")
        add(.until, time: gaps[index].upperBound)
      case .entries:
        addHead(histories[place].entries[index].kind, of: histories, at: place)
        add(histories[place].entries[index])
      case .hours, .minutes:
        addHead(.state, of: histories, at: place)
        add(item.list == .hours ? histories[place].hours[index] : histories[place].minutes[index])
      }
      if format == .csv { begin(.until) } else { bytes.append(UInt8(ascii: "}")) }
      bytes.append(UInt8(ascii: "\n"))
      column = 0
      guard bytes.count >= 1 << 16 else { continue }
      guard write(bytes) else { return }
      bytes.removeAll(keepingCapacity: true)
    }
    _ = write(bytes)
  }

  private static func items(of histories: [DeviceHistory], gaps: [Range<Seconds>]) -> [Item] {
    var items = gaps.enumerated().map {
      Item(time: $1.lowerBound, list: .gaps, history: 0, index: Int32($0))
    }
    for (place, history) in histories.enumerated() {
      func add(_ list: Item.List, _ index: Int, at time: Seconds) {
        items.append(Item(time: time, list: list, history: Int32(place), index: Int32(index)))
      }
      for (index, number) in history.hours.enumerated() { add(.hours, index, at: number.time) }
      for (index, number) in history.minutes.enumerated() { add(.minutes, index, at: number.time) }
      for index in history.entriesInTime.indices {
        add(.entries, index, at: history.entries[index].time)
      }
    }
    items.sort { $0.time < $1.time }
    return items
  }

  private mutating func addHead(
    _ kind: HistoryEntry.Kind, of histories: [DeviceHistory], at place: Int
  ) {
    let (start, index) = (bytes.count, HistoryEntry.Kind.allCases.firstIndex(of: kind) ?? 0)
    bytes += heads[place][index]
    guard bytes.count == start else {
      column = Column.kind.rawValue
      return
    }
    add(.event, kind.rawValue)
    add(.name, histories[place].device.name)
    add(.kind, histories[place].device.kind)
    heads[place][index] = Array(bytes[start...])
  }

  private mutating func add(_ entry: HistoryEntry) {
    add(.state, entry.state)
    add(.previous, entry.previous)
    add(.verb, entry.verb)
    if entry.kind == .command { add(.exit, number: entry.exit.map(Double.init)) }
    add(.by, entry.by?.rawValue)
    add(.message, entry.message)
  }

  private mutating func add(_ number: NumberSummary) {
    add(.state, number: number.mean)
    add(.min, number: number.low)
    add(.max, number: number.high)
  }

  private mutating func begin(_ next: Column) {
    if format == .json {
      bytes.append(text: keys[next.rawValue])
    } else {
      for _ in column..<next.rawValue { bytes.append(UInt8(ascii: ",")) }
    }
    column = next.rawValue
  }

  private mutating func add(_ column: Column, number: Double?) {
    begin(column)
    let text = number.flatMap { $0.isFinite ? $0.plainText : nil }
    bytes.append(text: text ?? (format == .json ? "null" : ""))
  }

  private mutating func add(_ column: Column, _ text: String?) {
    guard var text else { return }
    begin(column)
    let isPlain = text.withUTF8 { word in
      word.first != 0x20
        && word.allSatisfy { ($0 | 0x20) &- 0x61 < 26 || $0 &- 0x30 < 10 || $0 == 0x20 }
    }
    guard isPlain else {
      return bytes.append(text: format == .json ? JSONValue.string(text).compact : Self.cell(text))
    }
    quote()
    bytes.append(text: text)
    quote()
  }

  private mutating func add(_ column: Column, time: Seconds) {
    let offset = calendar.offset(at: time)
    let (day, second) = (Int(max(0, time)) + offset + 86400).quotientAndRemainder(dividingBy: 86400)
    if date.day != day || date.offset != offset {
      let iso = Timestamp(time, offset: offset).iso
      date = (day, offset, String(iso.dropLast(14)), String(iso.suffix(6)))
    }
    begin(column)
    quote()
    bytes.append(text: date.start)
    bytes.append(text: Calendar.clock(second, withSeconds: true))
    bytes.append(text: date.zone)
    quote()
  }

  private mutating func quote() { if format == .json { bytes.append(UInt8(ascii: "\"")) } }

  /// A spreadsheet runs what starts like a formula, unless an apostrophe comes first. In some
  /// countries it also starts a new cell at a semicolon, whatever the quotes say.
  private static func cell(_ text: String) -> String {
    if Double(decimal: text) != nil { return text }
    var cell = String.UnicodeScalarView()
    var isAtStart = true
    for scalar in text.escaped.unicodeScalars {
      if isAtStart, "=+-@＝＋－＠".unicodeScalars.contains(scalar) { cell.append("'") }
      isAtStart = scalar == ";" || (isAtStart && (scalar.properties.isWhitespace || scalar == "\""))
      cell.append(scalar)
      if scalar == "\"" { cell.append(scalar) }
    }
    return cell.contains { ",;\"".unicodeScalars.contains($0) }
      ? "\"\(String(cell))\"" : String(cell)
  }
}
