import TextKit

/// Chooses what the log keeps of a stream of events, so that noise cannot push history out.
package struct LogFilter {
  /// What one subject has had logged lately.
  private struct Burst {
    var limit: FloodLimit
    var held = 0
    var latest = ""
  }

  /// More lines than this within `window` are flapping. A door's round trip takes four.
  private static let burstLimit = 10
  private static let window: Seconds = 60
  /// A sensor may chat all night at a slow pace, so it is measured over a longer time.
  private static let sensorWindow: Seconds = 3600

  private var bursts: [String: Burst] = [:]
  private var linkLines: [LinkID: String] = [:]

  package init() {}

  /// The lines to log for `event`. `linkName` says what a link leads to.
  package mutating func lines(for event: Event, at now: Instant, linkName: (LinkID) -> String)
    -> [String]
  {
    switch event {
    case .state(let report):
      guard let line = Self.line(for: report) else { return [] }
      let window = report.status.device.kind == .door ? Self.window : Self.sensorWindow
      return admit(line, about: report.status.name, within: window, at: now)
    case .stuck(let status): return ["\(status.name) is stuck \(status.state.text)"]
    case .warning(let text, _):
      return admit("warning: \(text)", about: "warnings", within: Self.sensorWindow, at: now)
    case .commandHeard:
      guard let command = RetainedFault(event) else { return [] }
      let warning = Event.warning("\(command.door.name): \(command.warning)")
      return lines(for: warning, at: now, linkName: linkName)
    case .foreignPress(let door, let message):
      let line = "\(door.name): another client sent a command to \(message.topic.name)"
      return admit(line, about: "presses of \(door.name)", within: Self.sensorWindow, at: now)
    case .connection(_, .connecting): return []
    case .connection(let link, let state):
      var line = "connected to \(linkName(link))"
      if case .down(let reason, _) = state { line = reason }
      guard linkLines.updateValue(line, forKey: link) != line else { return [] }
      return admit(line, about: linkName(link), within: Self.sensorWindow, at: now)
    default: return []
    }
  }

  /// Sums up the subjects that have calmed down, or with `isEnding` all that were held back.
  package mutating func summaries(at now: Instant, isEnding: Bool = false) -> [String] {
    let calm = bursts.filter {
      isEnding || now.uptime - ($1.limit.last ?? 0) >= $1.limit.window
    }
    for subject in calm.keys { bursts[subject] = nil }
    return calm.sorted { $0.key < $1.key }.filter { $0.value.held > 0 }.map {
      "\($0): \($1.held) entries left out; the last was: \($1.latest)"
    }
  }

  private static func line(for report: Report) -> String? {
    let status = report.status
    if report.isEvent { return "\(status.name): \(status.state.text.clipped(to: 80))" }
    guard !report.isRepeat else { return nil }
    switch status.state {
    case .offline: return "\(status.name) is offline"
    // The log already has a line for the lost link.
    case .unknown, .waiting: return nil
    case .known(let value):
      if report.previous == .offline { return "\(status.name) is back, and \(value.text)" }
      return value.number != nil || value.text == report.previousValue
        ? nil
        : "\(status.name) is \(value.text.clipped(to: 80))\(status.isAssumed ? " (assumed)" : "")"
    }
  }

  private mutating func admit(
    _ line: String, about subject: String, within window: Seconds, at now: Instant
  ) -> [String] {
    // Taken out, so that it changes in place.
    var burst =
      bursts.removeValue(forKey: subject)
      ?? Burst(limit: FloodLimit(Self.burstLimit, within: window))
    defer { bursts[subject] = burst }
    if burst.limit.admits(at: now.uptime) {
      defer { burst.held = 0 }
      return burst.held == 0 ? [line] : ["\(line) (after \(burst.held) entries left out)"]
    }
    (burst.held, burst.latest) = (burst.held + 1, line)
    return burst.held == 1 ? ["\(subject): flapping; leaving it out until it calms down"] : []
  }
}
