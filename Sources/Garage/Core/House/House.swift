import TextKit

/// The devices and their states. Messages and time go in, events come out.
package struct House {
  /// What one topic is to one device.
  struct Route {
    let tracker: Int
    var purposes: [Tracker.Purpose]
  }

  var trackers: [Tracker] = []
  private(set) var positions: [String: Int] = [:]
  var store: BrokerStore
  /// For each of the store's topics, who reads it.
  private(set) var routes: [[Route]] = []
  /// For each device, the places of its topics in the store.
  private(set) var places: [[Int]] = []
  /// The places whose retained message a new or edited device has not had yet.
  private var newlyRead: Set<Int> = []
  /// The places on which a door has spoken since the last read-back.
  var doorsHeard: Set<Int> = []
  /// The doors whose doubt may have changed since it was last stored.
  var doorsTouched: Set<Int> = []
  /// The places of the topics that have a wildcard.
  private var wildcards = FilterIndex<Int>()
  private var pressRoutes = FilterIndex<Int>()
  private let hearsCommands: Bool
  /// Whether we stay to see a retained state expire.
  private let isWitness: Bool
  /// For each link, the devices that need it and the names of its topics.
  private(set) var links: [LinkID: (trackers: [Int], topics: [String])] = [:]
  /// What to subscribe to. States come last, so that a device's other topics are in by then.
  package private(set) var topics: [Topic] = []
  /// No later than the uptime at which `advance` has something to do.
  package private(set) var deadline: Seconds = .infinity

  package init(
    _ devices: [Device], hearsCommands: Bool = false, isWitness: Bool = true,
    habits: BrokerHabits = BrokerHabits(),
    saved: (Device) -> SavedReading? = { _ in nil }
  ) {
    self.hearsCommands = hearsCommands
    self.isWitness = isWitness
    store = BrokerStore(habits)
    replaceDevices(with: devices, saved: saved)
    newlyRead = []
  }

  package var devices: [Device] { trackers.map(\.device) }
  package var statuses: [DeviceStatus] { trackers.map(\.status) }

  func devices(needing link: LinkID) -> [Device] {
    links[link]?.trackers.map { trackers[$0].device } ?? []
  }

  package func status(of name: String) -> DeviceStatus? {
    positions[name].map { trackers[$0].status }
  }

  /// Whether devices report on a topic, and no door takes its commands there.
  package func hasOnlyReports(on topic: Topic) -> Bool {
    let own = store.places[topic].map { routes[$0] } ?? []
    let doors = own.map(\.tracker) + pressRoutes.values(matching: topic.name)
    return !(own.isEmpty && wildcards.values(matching: topic.name).isEmpty)
      && !doors.contains { trackers[$0].device.door?.actuator?.topics.contains(topic) == true }
  }

  /// Keeps the states that are read as before. Returns the devices that are new or edited.
  @discardableResult
  package mutating func replaceDevices(with devices: [Device], saved: (Device) -> SavedReading?)
    -> [Device]
  {
    var changed: [Int] = []
    trackers = devices.enumerated().map { index, device in
      let old = positions[device.name].map { trackers[$0] }
      if let old, old.device == device { return old }
      changed.append(index)
      guard var kept = old, kept.device.isRead(like: device) else {
        return Tracker(device, saved: saved(device), isWitness: isWitness)
      }
      kept.follow(device)
      return kept
    }
    positions = Dictionary(zip(devices.lazy.map(\.name), 0...)) { first, _ in first }
    route()
    links = [:]
    for (index, device) in devices.enumerated() {
      for link in device.links { links[link, default: ([], [])].trackers.append(index) }
    }
    for topic in topics { links[topic.link, default: ([], [])].topics.append(topic.name) }
    (doorsHeard, doorsTouched) = ([], [])
    newlyRead = Set(changed.lazy.flatMap { [places] in places[$0] })
    resetDeadline()
    return changed.map { devices[$0] }
  }

  package mutating func receive(_ message: Message, at now: Instant) -> [Event] {
    hear(message, at: now) ?? []
  }

  /// Nil for a retained message that has come again unchanged, and brings nothing back.
  mutating func hear(_ message: Message, at now: Instant) -> [Event]? {
    let place = store.places[message.topic]
    let wasLookedAt = place.map { !store.records[$0].isFirstLookOpen } ?? false
    var arrival = store.hear(message, at: place, now: now.uptime)
    var events: [Event] = []
    let payload = PayloadReader(message)
    if let place {
      if message.isRetained, newlyRead.remove(place) != nil, arrival == .unchanged {
        arrival = .first
      }
      for route in routes[place] {
        events += trackers[route.tracker].hear(payload, as: route.purposes, arrival, at: now) {
          [store] in store.mayHaveLostWord(on: $0)
        }
        events += settle(route.tracker, at: now)
        guard trackers[route.tracker].device.kind == .door else { continue }
        doorsTouched.insert(route.tracker)
        if arrival == .live { doorsHeard.insert(place) }
      }
    }
    events += hearThroughWildcards(payload, at: now)
    if arrival == .unchanged, wasLookedAt { return events.isEmpty ? nil : events }
    guard hearsCommands else { return events }
    // Two filters of one door may match.
    var told: Set<Int> = []
    for index in pressRoutes.values(matching: message.topic.name)
    where told.insert(index).inserted
      && trackers[index].device.door?.actuator?.concerns(message) == true
    {
      events.append(.commandHeard(trackers[index].device, message))
    }
    return events
  }

  /// Retained messages of several topics cannot be put in order, so the first that fits stands.
  private mutating func hearThroughWildcards(_ payload: PayloadReader, at now: Instant) -> [Event] {
    let message = payload.message
    guard message.topic.link.has(.brokered) else { return [] }
    var events: [Event] = []
    for place in wildcards.values(matching: message.topic.name) {
      let arrival: Arrival = message.isRetained ? .unchanged : .live
      for route in routes[place] {
        events += trackers[route.tracker].hear(payload, as: route.purposes, arrival, at: now) { _ in
          false
        }
      }
      let isComplete = routes[place].allSatisfy { trackers[$0.tracker].word.evidence != nil }
      if message.isRetained, isComplete { store.noteAnswer(at: place, now: now.uptime) }
      for route in routes[place] { events += settle(route.tracker, at: now) }
    }
    return events
  }

  /// A message on `topic` was dropped unread. Nil if it is the retained one, come again.
  mutating func miss(_ topic: Topic, size: Int, at now: Instant) -> [Event]? {
    guard let place = store.places[topic] else { return [] }
    // Nothing says whether it was retained, so one that comes during a look is taken as that.
    let standIn = Message(
      topic: topic, payload: Array("\0\(size)".utf8), isRetained: store.due(at: place) > now.uptime)
    let wasLookedAt = !store.records[place].isFirstLookOpen
    if store.hear(standIn, at: place, now: now.uptime) == .unchanged, wasLookedAt { return nil }
    return routes[place].flatMap { route -> [Event] in
      route.purposes.contains(where: \.isState) ? trackers[route.tracker].missState(at: now) : []
    }
  }

  package mutating func lose(_ link: LinkID, at now: Instant) -> [Event] {
    links[link]?.trackers.flatMap { trackers[$0].lose(link, at: now) } ?? []
  }

  package mutating func advance(to now: Instant) -> [Event] {
    guard now.uptime >= deadline else { return [] }
    defer { resetDeadline() }
    doorsTouched.formUnion(trackers.indices.filter { trackers[$0].device.kind == .door })
    return trackers.indices.flatMap { settle($0, at: now) + trackers[$0].advance(to: now) }
  }

  /// Ends a device's gathering if its retained messages are in, and keeps `deadline` true for it.
  mutating func settle(_ index: Int, at now: Instant) -> [Event] {
    var events: [Event] = []
    if trackers[index].isGathering, now.uptime >= gatheringEnd(of: index) {
      events = trackers[index].release(at: now)
    }
    deadline = min(deadline, deadline(of: index))
    return events
  }

  /// The readings to save, after noting that the current ones still hold.
  package mutating func records(at now: Instant) -> [(device: Device, reading: SavedReading)] {
    trackers.indices.compactMap { index in
      trackers[index].look(at: now)
      return trackers[index].record.map { (trackers[index].device, $0) }
    }
  }

  private func deadline(of index: Int) -> Seconds {
    min(trackers[index].deadline, trackers[index].isGathering ? gatheringEnd(of: index) : .infinity)
  }

  private mutating func resetDeadline() {
    deadline = trackers.indices.map(deadline(of:)).min() ?? .infinity
  }

  private mutating func route() {
    let (devices, purposes) = (devices, trackers.map(\.purposes))
    var known: Set<Topic> = []
    topics = zip(devices, purposes).flatMap { $1.dropLast($0.sources.count).map(\.topic) }
    topics = (topics + devices.flatMap(\.sources).map(\.topic)).filter { known.insert($0).inserted }
    store.listen(to: topics)
    routes = topics.map { _ in [] }
    places = devices.map { _ in [] }
    for (index, own) in purposes.enumerated() {
      for (topic, purpose) in own {
        guard let place = store.places[topic] else { continue }
        if routes[place].last?.tracker != index {
          routes[place].append(Route(tracker: index, purposes: []))
          places[index].append(place)
        }
        routes[place][routes[place].count - 1].purposes.append(purpose)
      }
    }
    wildcards = FilterIndex()
    for (place, topic) in topics.enumerated() where topic.hasWildcard {
      wildcards.add(place, for: topic.name)
    }
    pressRoutes = FilterIndex()
    for (index, device) in devices.enumerated() where hearsCommands {
      for filter in device.door?.actuator?.filters ?? [] {
        pressRoutes.add(index, for: filter.name)
        if known.insert(filter).inserted { topics.append(filter) }
      }
    }
  }
}
