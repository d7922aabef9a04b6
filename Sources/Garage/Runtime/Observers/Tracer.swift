import GarageCore

/// Shows each message for `--verbose`, without what other clients have sent to a door.
final class Tracer: Observer {
  private let trace: (String) -> Void
  private let monitor: Monitor

  init(of monitor: Monitor, _ trace: @escaping (String) -> Void) {
    self.monitor = monitor
    self.trace = trace
  }

  func handle(_ event: Event, at now: Instant) {
    if case .sent(let publication) = event { trace("sent \(publication.summary)") }
    guard case .received(let message) = event else { return }
    let mark = message.isRetained ? " (retained)" : ""
    let payload =
      monitor.house.hasOnlyReports(on: message.topic) ? message.quotedPayload : "a message"
    trace("got \(payload) on \(message.topic.name.escaped)\(mark)")
  }
}
