import GarageCore

/// Shows each message for `--verbose`.
final class Tracer: Observer {
  private let trace: (String) -> Void

  init(_ trace: @escaping (String) -> Void) { self.trace = trace }

  func handle(_ event: Event, at now: Instant) {
    if case .sent(let publication) = event { trace("sent \(publication.summary)") }
    guard case .received(let message) = event else { return }
    let mark = message.isRetained ? " (retained)" : ""
    trace("got \(message.quotedPayload) on \(message.topic.name.escaped)\(mark)")
  }
}
