import GarageCore
import GarageViews
import ImpAgent
import TerminalKit
import TextKit

/// One tile: its border says what it is and how far to trust it; its inside shows the state.
struct TileView {
  let tile: Tile
  let isSelected: Bool
  let isSliding: Bool
  let isConnected: Bool
  let app: AgentApp?
  let titles: ShortTitles
  let stopwatch: Stopwatch

  var status: DeviceStatus { tile.status }
  var device: Device { tile.device }

  func draw(in area: Rect, on frame: inout Frame) {
    let icon = frame.isASCII ? "" : self.icon + " "
    let calm = tile.needsAttention ? Style(doorColour) : .faint
    let border = isSelected ? Style(.cyan) : tile.hasAlert ? Style(.red) : calm
    let room = area.width - 4 - icon.columns - alertMark.columns
    let title =
      alertMark
      + Line(icon + titles.fit(tile.title, into: room), isSelected ? Style(.cyan, .bold) : .plain)
    let inside = frame.box(
      area, border, isHeavy: isSelected, title: title, footnote: footnote(width: area.width - 4))
    switch device.role {
    case .door: drawDoor(in: inside, on: &frame)
    case _ where status.state == .offline, _ where isAbsent:
      frame.write(absence, in: inside.middle(absence.count))
    case .agent: drawAgent(in: inside, on: &frame)
    case .sensor: drawSensor(in: inside, on: &frame)
    case .switch: drawSwitch(in: inside, on: &frame)
    case .slider(let slider): drawSlider(slider, in: inside, on: &frame)
    case .button: drawButton(in: inside, on: &frame)
    case .scene(let scene): drawScene(scene, in: inside, on: &frame)
    }
  }

  var alertMark: Line { Line(tile.hasAlert ? "!! " : "", Style(.red, .bold)) }

  var isAbsent: Bool { status.state.value == nil && !device.sources.isEmpty }

  /// A door that talks nonsense is unknown too, but not for its silence.
  private var isStale: Bool {
    guard tile.isStale, isConnected, let last = status.last, let limit = device.expireAfter else {
      return false
    }
    return last.time.age(at: stopwatch.now) >= limit
  }

  /// In place of a state: why there is none, and the last one.
  var absence: [Line] {
    let word =
      switch status.state {
      case .offline: Line("✗ Offline", Style(.red, .bold))
      case .waiting: Line("… Waiting", .faint)
      default: Line(isStale ? "! Stale" : "? Unknown", Style(.yellow, .bold))
      }
    let last = status.savedWord.map { Line("was " + device.display($0.clipped(to: 200)), .faint) }
    return [word] + [last].compactMap { $0 }
  }

  /// What a command is doing, or else where the state came from.
  func footnote(width: Int) -> Line {
    switch tile.activity {
    case .pending: return Line("pending…", Style(.yellow))
    case .step: return Line("running…", Style(.yellow))
    case .busy(let text, let end):
      return Line(
        "\(text)…" + (end.map { " " + stopwatch.countdown(to: $0) } ?? ""), Style(.yellow))
    case nil: break
    }
    if !isConnected, device.kind == .door, !isAbsent {
      return Line("not connected", Style(.yellow))
    }
    if let planText { return Line(planText, Style(.yellow, .bold)) }
    if let code = tile.outcome?.code, code != .done {
      let text =
        device.kind == .scene ? "failed" : code == .unconfirmed ? "unconfirmed" : "not sent"
      return Line("✗ " + text, Style(.red, .bold))
    }
    if let due = firstReport, stopwatch.isBefore(due) {
      return Line("due in " + stopwatch.countdown(to: due), .faint)
    }
    if let last = status.last {
      let age = stopwatch.age(of: last.time)
      let full = Line("saved, " + age, .faint)
      return full.columns <= width ? full : Line("saved " + age.dropLast(" ago".count), .faint)
    }
    if let updated = status.origin?.updated { return Line(stopwatch.age(of: updated), .faint) }
    if status.origin != nil { return Line("retained", .faint) }
    return tile.outcome.map { Line("✓ " + stopwatch.age(of: $0.time), Style(.green)) } ?? Line()
  }

  /// The uptime by which a device that reports by itself will have done so.
  private var firstReport: Seconds? {
    guard isAbsent, isConnected, status.state != .offline, let start = tile.listeningSince
    else { return nil }
    return device.reportInterval.map { start.uptime + $0 }
  }
}

extension Rect {
  /// This many rows, a little above the middle.
  func middle(_ rows: Int) -> Rect { centring(Size(width: width, height: rows)) }
}
