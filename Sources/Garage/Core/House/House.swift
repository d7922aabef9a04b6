import TextKit

/// The devices and their states. Messages and time go in, events come out.
package struct House {
  private struct Route {
    enum Purpose: Equatable {
      case availability(Int)
      case obstruction
      case position
      case state(Int)
      case command
    }

    let tracker: Int
    let purpose: Purpose
  }

  private var trackers: [Tracker] = []
  private var positions: [String: Int] = [:]
  private var routes: [Topic: [Route]] = [:]
  private let hearsCommands: Bool
  /// What to subscribe to. Availability comes first, so that a dead device's retained state is
  /// never shown as current, even for a moment.
  package private(set) var topics: [Topic] = []
  /// No later than the uptime at which `advance` has something to do.
  package private(set) var deadline: Seconds = .infinity

  package init(
    _ devices: [Device], hearsCommands: Bool = false,
    saved: (Device) -> SavedReading? = { _ in nil }
  ) {
    self.hearsCommands = hearsCommands
    replaceDevices(with: devices, saved: saved)
  }

  package var devices: [Device] { trackers.map(\.device) }
  package var statuses: [DeviceStatus] { trackers.map(\.status) }

  package func status(of name: String) -> DeviceStatus? {
    positions[name].map { trackers[$0].status }
  }

  /// Keeps the states that are read as before. Returns the devices that are new or edited.
  @discardableResult
  package mutating func replaceDevices(with devices: [Device], saved: (Device) -> SavedReading?)
    -> [Device]
  {
    var changed: [Device] = []
    trackers = devices.map { device in
      let old = positions[device.name].map { trackers[$0] }
      if let old, old.device == device { return old }
      changed.append(device)
      guard var kept = old, kept.device.isRead(like: device) else {
        return Tracker(device, saved: saved(device))
      }
      kept.follow(device)
      return kept
    }
    resetDeadline()
    positions = Dictionary(zip(devices.lazy.map(\.name), 0...)) { first, _ in first }
    (routes, topics) = ([:], [])
    for (index, device) in devices.enumerated() {
      for (position, indicator) in device.availability.enumerated() {
        route(indicator.source.topic, to: index, as: .availability(position))
      }
      route(device.door?.obstruction?.source.topic, to: index, as: .obstruction)
      route(device.door?.position?.topic, to: index, as: .position)
    }
    for (index, device) in devices.enumerated() {
      for (position, source) in device.sources.enumerated() {
        route(source.topic, to: index, as: .state(position))
      }
      if hearsCommands { route(device.door?.actuator?.topic, to: index, as: .command) }
    }
    return changed
  }

  package mutating func receive(_ message: Message, at now: Instant) -> [Event] {
    var events: [Event] = []
    for route in routes[message.topic] ?? [] {
      let index = route.tracker
      switch route.purpose {
      case .state(let source): events += trackers[index].hearState(message, from: source, at: now)
      case .availability(let position):
        events += trackers[index].hearAvailability(message, from: position, at: now)
      case .obstruction: events += trackers[index].hearObstruction(message, at: now)
      case .position: events += trackers[index].hearPosition(message, at: now)
      case .command: events.append(.commandHeard(trackers[index].device, message))
      }
      deadline = min(deadline, trackers[index].deadline)
    }
    return events
  }

  /// Until `catchUp`, a door with several state topics waits for what all of them retain.
  package mutating func awaitRetained() {
    for index in trackers.indices { trackers[index].awaitRetained() }
  }

  package mutating func catchUp(at now: Instant) -> [Event] {
    defer { resetDeadline() }
    return trackers.indices.flatMap { trackers[$0].catchUp(at: now) }
  }

  /// The topics on which a retained message could restore a state that lapsed in an outage.
  package func doubtedTopics(of name: String) -> [Topic] {
    guard let tracker = positions[name].map({ trackers[$0] }), case .doubted = tracker.last else {
      return []
    }
    return tracker.device.sources.map(\.topic)
  }

  /// A message on `topic` was dropped unread.
  package mutating func miss(_ topic: Topic, at now: Instant) -> [Event] {
    (routes[topic] ?? []).flatMap { route -> [Event] in
      if case .state = route.purpose { trackers[route.tracker].missState(at: now) } else { [] }
    }
  }

  /// Whether a device that reports has said nothing at all on this connection.
  package func isUnheard(_ name: String) -> Bool {
    guard let tracker = positions[name].map({ trackers[$0] }) else { return false }
    return !tracker.device.sources.isEmpty && !tracker.last.isHeard && tracker.state != .offline
  }

  /// What to tell another process that asks about a device.
  package func sharedReading(of name: String, at now: Instant) -> WatcherReading? {
    positions[name].flatMap { trackers[$0].shared(at: now) }
  }

  /// Takes from a running watcher's reading what the broker could not tell us.
  package mutating func adopt(_ reading: WatcherReading, for name: String, at now: Instant)
    -> [Event]
  {
    guard let index = positions[name] else { return [] }
    defer { deadline = min(deadline, trackers[index].deadline) }
    return trackers[index].adopt(reading, at: now)
  }

  package mutating func lose(_ link: LinkID, at now: Instant) -> [Event] {
    trackers.indices.flatMap { trackers[$0].forget(link, at: now) }
  }

  package mutating func advance(to now: Instant) -> [Event] {
    guard now.uptime >= deadline else { return [] }
    let events = trackers.indices.flatMap { trackers[$0].advance(to: now) }
    resetDeadline()
    return events
  }

  /// What to publish to ask the chosen devices for their states, each request once.
  package mutating func requests(for isChosen: (Device) -> Bool) -> [Publication] {
    var asked: Set<Publication> = []
    return trackers.indices.compactMap { index in
      let device = trackers[index].device
      guard let request = device.request, isChosen(device) else { return nil }
      trackers[index].awaitsStoredReply = device.isReplyStored
      return asked.insert(request).inserted ? request : nil
    }
  }

  /// The readings to save, after noting that the current ones still hold.
  package mutating func records(at now: Instant) -> [(device: Device, reading: SavedReading)] {
    trackers.indices.compactMap { index in
      trackers[index].look(at: now)
      return trackers[index].record.map { (trackers[index].device, $0) }
    }
  }

  /// How long a read should still listen for a device, once the retained messages are in.
  package func expectation(for name: String, needsIndicators: Bool) -> Expectation {
    positions[name].map { Expectation(for: trackers[$0], needsIndicators: needsIndicators) }
      ?? .none
  }

  private mutating func resetDeadline() {
    deadline = trackers.lazy.map(\.deadline).min() ?? .infinity
  }

  private mutating func route(_ topic: Topic?, to tracker: Int, as purpose: Route.Purpose) {
    guard let topic else { return }
    if routes[topic] == nil { topics.append(topic) }
    routes[topic, default: []].append(Route(tracker: tracker, purpose: purpose))
  }
}
