import TextKit

/// Asking devices and watchers for states.
extension House {
  /// What to publish to ask the chosen devices for their states, each request once. With a `link`,
  /// only those that need it are looked at.
  package mutating func requests(
    at now: Instant, on link: LinkID? = nil, for isChosen: (Device) -> Bool
  ) -> [Publication] {
    var asked: Set<Publication> = []
    let candidates = link.map { links[$0]?.trackers ?? [] } ?? Array(trackers.indices)
    return candidates.compactMap { index in
      let device = trackers[index].device
      guard let request = device.request, isChosen(device) else { return nil }
      trackers[index].asked = now.uptime
      return asked.insert(request).inserted ? request : nil
    }
  }

  /// The uptime of a request that the device has not answered.
  package func openQuestion(to name: String) -> Seconds? {
    positions[name].flatMap { trackers[$0].asked }
  }

  /// What a read can still hope for, once the retained messages are in.
  package func expectation(for name: String, needsAnswer: Bool = false) -> Expectation {
    positions[name].map { Expectation(for: trackers[$0], needsAnswer: needsAnswer) } ?? .none
  }

  /// Whether a device that reports has said nothing that holds on this connection.
  package func isUnheard(_ name: String) -> Bool {
    guard let tracker = positions[name].map({ trackers[$0] }) else { return false }
    return !tracker.device.sources.isEmpty && tracker.isUnheard
      && tracker.state != .offline
  }

  /// What to tell another process that asks about a device.
  package func sharedReading(of name: String, at now: Instant) -> WatcherReading? {
    guard let index = positions[name] else { return nil }
    let tracker = trackers[index]
    let isRetained: Bool? = tracker.wordTopic.flatMap { store[$0]?.isCurrentWordRetained }
    return tracker.shared(isRetained: isRetained ?? false, at: now)
  }

  /// What a device has been while this process knew its state without a break.
  package func past(of name: String) -> StatePast? { positions[name].flatMap { trackers[$0].past } }

  /// Takes a watcher's, if that ends in the state that we know.
  package mutating func adopt(_ past: StatePast, for name: String) {
    guard let index = positions[name], trackers[index].past?.current == past.current else { return }
    trackers[index].past = past
  }

  package func truth(of condition: Condition, at now: Instant) -> Condition.Truth {
    let name = condition.device.name
    let status = status(of: name) ?? DeviceStatus(condition.device, .unknown)
    return condition.truth(of: status, past: past(of: name), at: now)
  }

  /// Takes what all processes believe of a door.
  package mutating func believe(_ belief: DoorBelief, of name: String, at now: Instant) -> [Event] {
    positions[name].map { trackers[$0].believe(belief, at: now) + settle($0, at: now) } ?? []
  }

  /// Takes from a running watcher's reading what the broker could not tell us.
  package mutating func adopt(_ reading: WatcherReading, for name: String, at now: Instant)
    -> [Event]
  {
    positions[name].map { trackers[$0].adopt(reading, at: now) + settle($0, at: now) } ?? []
  }
}
