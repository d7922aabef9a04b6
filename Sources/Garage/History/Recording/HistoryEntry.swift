import TextKit

/// One thing that happened to a device. Times in the history are Unix times.
package struct HistoryEntry: Equatable, Sendable {
  package enum Kind: String, CaseIterable, Sendable {
    case state, command, press, alert, obstruction, stuck
    /// What became of a notice.
    case notice
  }

  package var time: Seconds
  package var kind: Kind
  /// The new state, or the value that was set.
  package var state: String?
  package var previous: String?
  /// A command's verb, or whether an alert is a reminder or an all-clear.
  package var verb: String?
  /// Nil for a command that is under way, or was killed.
  package var exit: Int?
  package var by: Caller?
  /// Whether a door was pressed.
  package var isPress: Bool = false
  package var message: String?

  package init(_ kind: Kind, at time: Seconds, state: String? = nil, previous: String? = nil) {
    self.time = time
    self.kind = kind
    self.state = state
    self.previous = previous
  }

  /// Whether the change itself was seen, and not only the state found.
  package var isChangeSeen: Bool { Self.isKnown(previous) }
  /// Whether it is from a sensor for which each message is news, even the same one again.
  package var isMessage: Bool { kind == .state && verb == "event" }

  package static func isKnown(_ state: String?) -> Bool {
    state != nil && state != "unknown" && state != "offline"
  }
}

/// Who gave a command.
package enum Caller: RawRepresentable, Equatable, Sendable {
  case terminal, cron, script, hook, dashboard, scene, hub, otherClient
  /// A garagectl on the machine with this name.
  case machine(String)
  case rule(String)

  private static let plain: [Caller] = [
    .terminal, .cron, .script, .hook, .dashboard, .scene, .hub, .otherClient,
  ]

  package init?(rawValue: String) {
    let named =
      rawValue.after(prefix: "machine ").map { Caller.machine(String($0)) }
      ?? rawValue.after(prefix: "rule ").map { Caller.rule(String($0)) }
    guard let caller = named ?? Self.plain.first(where: { $0.rawValue == rawValue }) else {
      return nil
    }
    self = caller
  }

  /// As it is stored and exported.
  package var rawValue: String {
    switch self {
    case .terminal: "terminal"
    case .cron: "cron"
    case .script: "script"
    case .hook: "hook"
    case .dashboard: "dashboard"
    case .scene: "scene"
    case .hub: "the hub"
    case .otherClient: "another client"
    case .machine(let name): "machine \(name)"
    case .rule(let name): "rule \(name)"
    }
  }

  var text: String {
    switch self {
    case .cron, .hub, .otherClient, .machine, .rule: rawValue
    case .dashboard: "the dashboard"
    case .terminal, .script, .hook, .scene: "a \(rawValue)"
    }
  }
}

/// A number over one minute, or one hour.
package struct NumberSummary: Equatable, Sendable {
  /// The start of the minute or hour.
  package var time: Seconds
  package var mean: Double
  package var low: Double
  package var high: Double

  package init(at time: Seconds, mean: Double, low: Double, high: Double) {
    self.time = time
    self.mean = mean
    self.low = low
    self.high = high
  }
}

/// A time for which one watcher was connected.
package struct WatchPeriod: Equatable, Sendable {
  package var id: String
  package var start: Seconds
  package var end: Seconds
  /// The names of the devices that it heard; nil for all.
  package var devices: [String]?
  /// The watcher's process, until the period is over.
  package var process: Int?

  package init(id: String, start: Seconds, end: Seconds, devices: [String]? = nil, process: Int?) {
    self.id = id
    self.start = start
    self.end = end
    self.devices = devices
    self.process = process
  }
}
