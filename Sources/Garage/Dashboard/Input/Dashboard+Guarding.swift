import GarageCore
import TerminalKit
import TextKit

/// What rules are to do with a door.
package enum DoorPlan: Equatable, Sendable {
  case held(Hold)
  /// At this uptime.
  case closes(at: Seconds)
}

/// An alert that has gone out, and is not clear.
package struct RaisedAlert: Equatable, Sendable {
  package let name: String
  package let device: String
  /// The uptime until which it is snoozed.
  package var snoozeEnd: Seconds

  package init(_ name: String, about device: String, snoozeEnd: Seconds = -.infinity) {
    self.name = name
    self.device = device
    self.snoozeEnd = snoozeEnd
  }
}

/// The keys for holds and alerts.
extension Dashboard {
  private static let snoozeTime: Seconds = 3600

  /// Call before each frame.
  package mutating func mark(_ alerts: [RaisedAlert], plan: (String) -> DoorPlan?) {
    self.alerts = alerts
    board.mark(alerted: Set(alerts.map(\.device)), plan: plan)
  }

  /// To end a hold may close the door, so that asks first.
  mutating func toggleHold(at now: Instant) -> [Request] {
    guard focus == nil, let tile = board.selected, tile.device.kind == .door else { return [] }
    guard case .held? = tile.plan else { return [.hold(tile.device, .untilClosed)] }
    dialog = .question(
      Question(
        "End the hold of \(tile.title)?", detail: "A rule may then close it.",
        .hold(tile.device, .off), about: nil, at: now))
    return []
  }

  mutating func chooseAlert(from place: Int, with key: Key, at now: Instant) -> [Request] {
    let last = max(0, alerts.count - 1)
    if let direction = Direction(key) {
      dialog = .alerts(chosen: min(max(0, place + direction.rows(page: 5)), last))
    } else if key != .character("z") {
      dialog = nil
    } else if let alert = alerts.dropFirst(min(place, last)).first {
      return [.snooze(alert, for: alert.snoozeEnd > now.uptime ? 0 : Self.snoozeTime)]
    }
    return []
  }
}

extension DialogView {
  func draw(_ alerts: [RaisedAlert], chosen: Int, on frame: inout Frame) {
    let height = max(1, min(alerts.count, frame.size.height - 2))
    let inside = box(
      Size(width: min(frame.size.width - 4, 60), height: height), .red, title: "Raised alerts",
      footnote: "z snoozes for 1 h or wakes, Esc closes", on: &frame)
    if alerts.isEmpty { frame.write(Line("None is raised.", .faint), in: inside) }
    let chosen = min(chosen, alerts.count - 1)
    let rows = alerts.enumerated().dropFirst(max(0, chosen - height + 1)).prefix(height)
    for (row, (index, alert)) in rows.enumerated() {
      let name = alert.name.hasPrefix(alert.device) ? alert.name : "\(alert.name) (\(alert.device))"
      let style = index == chosen ? Style(.cyan, .bold) : .plain
      frame.write(Line((index == chosen ? "▶ " : "  ") + name, style), in: inside.row(row))
      guard stopwatch.isBefore(alert.snoozeEnd) else { continue }
      let left = stopwatch.countdown(to: alert.snoozeEnd)
      frame.write(Line(" snoozed for \(left)", .faint), in: inside.row(row), .right)
    }
  }
}

extension TileView {
  /// `held`, or `closes in 4 min`.
  var planText: String? {
    switch tile.plan {
    case .held(let hold)?:
      return "held" + (hold.end.map { " for " + stopwatch.countdown(to: $0.uptime) } ?? "")
    case .closes(let time)? where tile.needsAttention && status.doorState != .closing:
      return stopwatch.isBefore(time) ? "closes in " + stopwatch.countdown(to: time) : "closes now"
    default: return nil
    }
  }
}
