import GarageAlerts
import GarageCore
import TextKit

/// Judges the `if` and `between` of a watcher's alerts, each only when something concerns it.
struct AlertGates {
  /// After a link has caught up, a late retained message or a reply may take this long.
  private static let lateTime: Seconds = 1
  /// A link that is back within this time must not raise the alerts that an `if` was holding back.
  private static let blipTime: Seconds = 30

  private let monitor: Monitor
  private let rules: [AlertRule]
  /// For each device, the places of the rules that are about it or ask about it.
  private var users: [String: [Int]] = [:]
  /// For the rules that time alone may open, the uptime at which to look again.
  private var due: [Int: Seconds] = [:]
  private var downSince: [LinkID: Seconds] = [:]
  private var minute = Seconds.nan

  init(_ all: [AlertRule], of monitor: Monitor) {
    self.monitor = monitor
    rules = all.filter(\.isGated)
    for (place, rule) in rules.enumerated() {
      for name in Set([rule.device] + rule.conditions.map(\.device.name)) {
        users[name, default: []].append(place)
      }
    }
  }

  var deadline: Seconds { due.values.min() ?? .infinity }

  /// Returns whether any rule is concerned.
  mutating func follow(_ event: Event, in engine: inout AlertEngine, at now: Instant) -> Bool {
    if case .connection(let link, let state) = event, state != .connecting {
      downSince[link] = state == .up ? nil : downSince[link] ?? now.uptime
    }
    if let status = event.status { return judge(users[status.name] ?? [], in: &engine, at: now) }
    return switch event {
    case .connection, .caughtUp: judgeAll(in: &engine, at: now)
    default: false
    }
  }

  mutating func advance(_ engine: inout AlertEngine, to now: Instant) {
    let current = (now.wall / 60).rounded(.down)
    defer { minute = current }
    let windows = current == minute ? [] : rules.indices.filter { rules[$0].window != nil }
    judge(windows + due.filter { $0.value <= now.uptime }.keys.sorted(), in: &engine, at: now)
  }

  @discardableResult
  mutating func judgeAll(in engine: inout AlertEngine, at now: Instant) -> Bool {
    judge(Array(rules.indices), in: &engine, at: now)
  }

  @discardableResult
  private mutating func judge(_ places: [Int], in engine: inout AlertEngine, at now: Instant)
    -> Bool
  {
    for place in places {
      var heardBy = Seconds.infinity
      let (gate, until) = rules[place].gate(at: now) { [self] condition in
        let end = firstWordDue(of: condition.device, at: now)
        guard now.uptime < end else { return monitor.house.truth(of: condition, at: now) }
        heardBy = min(heardBy, end)
        return nil
      }
      due[place] = min(until, heardBy) < .infinity ? min(until, heardBy) : nil
      engine.set(gate, of: rules[place])
    }
    return !places.isEmpty
  }

  /// The uptime until which a device with no state may just not have been heard yet.
  private func firstWordDue(of device: Device, at now: Instant) -> Seconds {
    guard monitor.house.status(of: device.name)?.state.value == nil else { return -.infinity }
    return device.sensingLinks.map { link -> Seconds in
      guard let connection = monitor[link] else { return .infinity }
      if let since = downSince[link] { return since + Self.blipTime }
      switch connection.state {
      case .up: return (connection.caughtUp ?? .infinity) + Self.lateTime
      case .connecting: return connection.attempt == 1 ? .infinity : -.infinity
      // Its devices lapse before the event about the link comes.
      case .down: return now.uptime + Self.blipTime
      }
    }.max() ?? -.infinity
  }
}
