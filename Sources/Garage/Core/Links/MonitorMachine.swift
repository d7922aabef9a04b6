import TextKit

/// Decides when to connect, subscribe, ask and expire. Link events and time go in, and actions
/// come out.
package struct MonitorMachine {
  /// What a process needs its links for.
  package enum Purpose: Sendable {
    /// One look at the states.
    case read
    /// Like `read`, for devices that are not in the config yet. Nothing is saved.
    case probe
    /// Like `read`, for every topic and link.
    case examine
    /// These two reconnect, once the first connection has worked.
    case wait, command
    /// It always reconnects, and also hears the doors' command topics.
    case watch
  }

  package enum Action: Equatable {
    /// Make a new connection, which must be up or down by `deadline`.
    case connect(LinkID, topics: [String], deadline: Seconds)
    case close(LinkID)
    case subscribe(LinkID, topics: [String], renewing: Set<String>)
    case request(Publication)
    /// Make a round trip, then call `caughtUp`.
    case catchUp(LinkID)
    /// Have the broker send what it retains on `renewing` again, make a round trip, then call
    /// `lookEnded`.
    case look(Look, renewing: [String])
    case emit([Event])
  }

  /// How long a connection may take, unless the caller says otherwise.
  package static let connectTimeout: Seconds = 10
  /// After a sleep this long, the other end has probably dropped us, and what we hold is stale.
  private static let longSleep: Seconds = 30

  package var house: House
  package private(set) var connections: [Connection] = []
  package let purpose: Purpose
  /// Links to keep although no device uses them.
  package var extraLinks: Set<LinkID> = []
  /// Whether the broker keeps messages. Adafruit IO does not, and is left alone.
  package var brokerRetains: Bool = true
  var checks: CheckSchedule?
  private var positions: [LinkID: Int] = [:]
  private let linkName: (LinkID) -> String
  /// A random number from 0 to 1.
  private let jitter: () -> Double
  private var lastTick: Seconds?
  /// The devices that have come back online, or into doubt, in this burst of messages.
  private var returned: Set<String> = []

  package init(
    _ devices: [Device], for purpose: Purpose, habits: BrokerHabits,
    saved: (Device) -> SavedReading?,
    linkName: @escaping (LinkID) -> String, jitter: @escaping () -> Double
  ) {
    house = House(
      devices, hearsCommands: purpose == .watch || purpose == .examine,
      isWitness: purpose == .watch || purpose == .probe, habits: habits, saved: saved)
    self.purpose = purpose
    self.linkName = linkName
    self.jitter = jitter
  }

  package subscript(link: LinkID) -> Connection? { index(of: link).map { connections[$0] } }

  /// Those of `links` that there are, in the order of `connections`.
  package func connections(to links: Set<LinkID>) -> [Connection] {
    links.compactMap(index).sorted().map { connections[$0] }
  }

  /// The uptime at which `advance` has something to do.
  package var deadline: Seconds {
    connections.reduce(house.deadline) { min($0, $1.retry ?? .infinity) }
  }

  /// A read leaves a door's relay alone.
  package func links(of device: Device) -> Set<LinkID> {
    purpose == .read || purpose == .wait ? device.sensingLinks : device.links
  }

  /// Opens the links that the devices need, except those that `staysDown`, and closes the others.
  package mutating func updateLinks(
    renewing: [Topic] = [], deadline: Seconds, staysDown: (LinkID) -> Bool, at now: Instant
  ) -> [Action] {
    let needed = house.devices.reduce(into: extraLinks) { $0.formUnion(links(of: $1)) }
    var actions = connections.filter { !needed.contains($0.link) }.map { Action.close($0.link) }
    connections.removeAll { !needed.contains($0.link) }
    positions = Dictionary(uniqueKeysWithValues: zip(connections.lazy.map(\.link), 0...))
    actions += connections.map { subscription(on: $0.link, renewing: renewing) }
    let new = needed.subtracting(connections.map(\.link))
    for link in new.sorted(by: { linkName($0) < linkName($1) }) {
      positions[link] = connections.count
      connections.append(Connection(link: link))
      actions +=
        staysDown(link) ? disconnect(link, at: now) : connect(link, deadline: deadline, at: now)
    }
    return actions
  }

  /// Follows a changed device list, keeping the connections that are still needed.
  package mutating func replaceDevices(
    with devices: [Device], saved: (Device) -> SavedReading?, staysDown: (LinkID) -> Bool,
    at now: Instant
  ) -> [Action] {
    let before = house
    let changed = house.replaceDevices(with: devices, saved: saved)
    let reports = changed.compactMap { device -> Event? in
      guard let previous = before.status(of: device.name)?.state,
        let status = house.status(of: device.name), status.state != previous
      else { return nil }
      return .state(Report(status, previous: previous, previousValue: previous.value?.text))
    }
    let names = Set(changed.map(\.name))
    let deadline = now.uptime + Self.connectTimeout
    let topics = house.topics { names.contains($0.name) }
    return [.emit(reports)]
      + updateLinks(renewing: topics, deadline: deadline, staysDown: staysDown, at: now)
      + (beginLook(at: topics, now: now).map { [.look($0, renewing: [])] } ?? [])
      + requests(at: now) { names.contains($0.name) }
  }

  /// Starts an attempt now, in place of any connection or wait.
  package mutating func connect(_ link: LinkID, deadline: Seconds? = nil, at now: Instant)
    -> [Action]
  {
    guard let index = index(of: link) else { return [] }
    var actions: [Action] = [.close(link)]
    if connections[index].state == .up {
      let failure = Failure(.unreachable, "reconnecting to \(linkName(link))")
      actions = end(index, failure, retry: now.uptime, at: now)
    }
    connections[index].startAttempt(at: now.uptime)
    lastTick = lastTick ?? now.uptime
    if link.has(.brokered) { house.awaitRetained() }
    let deadline = deadline ?? now.uptime + Self.connectTimeout
    return actions + [
      .emit([.connection(link, .connecting)]),
      .connect(link, topics: topics(on: link), deadline: deadline),
    ]
  }

  /// Ends the connection, and stays away until `connect`.
  package mutating func disconnect(_ link: LinkID, at now: Instant) -> [Action] {
    let failure = Failure(.unreachable, "disconnected from \(linkName(link))")
    return index(of: link).map { end($0, failure, retry: nil, at: now) } ?? []
  }

  package mutating func handle(_ event: LinkEvent, from link: LinkID, at now: Instant) -> [Action] {
    guard let index = index(of: link) else { return [] }
    switch event {
    case .message(let message):
      guard let news = house.hear(message, at: now) else { return [] }
      for case .state(let report) in news where !report.isRepeat {
        let isInDoubt = message.isRetained && report.status.state == .unknown
        if report.previous == .offline || isInDoubt { returned.insert(report.status.name) }
      }
      return [.emit([.received(message)] + news)]
    case .up:
      connections[index].comeUp(at: now.uptime)
      // A state is forgotten with its availability, and a link that stayed up would not repeat it.
      let lost = house.devices(needing: link).filter {
        $0.availability.contains { $0.source.topic.link == link }
      }
      .flatMap(\.sources).map(\.topic).filter { $0.link != link }
      return [.emit([.connection(link, .up)])]
        + house.requests(at: now, on: link) { $0.request?.topic.link == link }.map(Action.request)
        + renew(lost, at: now) + [.catchUp(link)]
    case .down(let failure):
      let retries =
        purpose == .watch
        || ((purpose == .wait || purpose == .command) && connections[index].wasEverUp)
      let delay = connections[index].backOff(jitter: jitter(), at: now.uptime)
      return end(index, failure, retry: retries ? now.uptime + delay : nil, at: now)
    case .oversize(let topic, let size):
      let text = "dropped a payload of \(size) bytes on \(topic.name.escaped); the limit is 256 KiB"
      return house.miss(topic, size: size, at: now).map { [.emit([.warning(text)] + $0)] } ?? []
    case .refused(let topic, let cause):
      connections[index].refusedTopics.insert(topic)
      return [.emit([.warning(topic.refusal(cause: cause))])]
    case .warning(let text): return [.emit([.warning(text)])]
    case .rejected, .identified: return []
    }
  }

  package mutating func caughtUp(_ link: LinkID, at now: Instant) -> [Action] {
    guard let index = index(of: link) else { return [] }
    connections[index].catchUp(at: now.uptime)
    return [.emit((link.has(.brokered) ? house.catchUp(at: now) : []) + [.caughtUp(link)])]
  }

  /// Asks again those that are back online: they were away when we sent the request. The broker may
  /// also retain the state that they had.
  package mutating func burstEnded(at now: Instant) -> [Action] {
    let readBack =
      keepsChecking || purpose == .command
      ? look(at: house.readBacks(onlyOfDoors: true, at: now), now: now) : []
    guard !returned.isEmpty else { return readBack }
    let names = returned
    returned = []
    let doubted = names.sorted().filter(house.isUnheard).flatMap(house.topics(of:))
    return readBack + renew(doubted, at: now) + requests(at: now) { names.contains($0.name) }
  }

  /// Lets states expire, and makes the attempts that are due.
  package mutating func advance(to now: Instant) -> [Action] {
    let expired = house.advance(to: now)
    let due = connections.filter { $0.retry ?? .infinity <= now.uptime }
    return (expired.isEmpty ? [] : [.emit(expired)]) + due.flatMap { connect($0.link, at: now) }
  }

  /// Whether the process has just been held up, so that what it reads may be old.
  package func isBehind(at now: Instant) -> Bool {
    now.uptime - (lastTick ?? now.uptime) > 2 * Seconds.tick
      || now.uptime - house.store.conditions.backlog < Seconds.tick
  }

  /// Call every `Seconds.tick`. A long gap between calls was a suspend.
  package mutating func tick(at now: Instant) -> [Action] {
    let gap = now.uptime - (lastTick ?? now.uptime)
    lastTick = now.uptime
    house.store.tick(after: gap, at: now.uptime)
    guard gap >= Self.longSleep else { return dueChecks(at: now) }
    return connections.filter { !$0.hasGivenUp }.map(\.link).flatMap { link in
      let reason = "woke after \(gap.durationText), and gave up the link to \(linkName(link))"
      if let index = index(of: link) { connections[index].failures = 0 }
      let actions = handle(.down(Failure(.unreachable, reason)), from: link, at: now)
      return actions + (self[link]?.retry == nil ? [] : connect(link, at: now))
    }
  }

  private func index(of link: LinkID) -> Int? { positions[link] }

  private mutating func end(_ index: Int, _ failure: Failure, retry: Seconds?, at now: Instant)
    -> [Action]
  {
    connections[index].goDown(failure, retry: retry)
    let link = connections[index].link
    return [
      .close(link),
      .emit([.connection(link, connections[index].state)] + house.lose(link, at: now)),
    ]
  }

  private func topics(on link: LinkID) -> [String] { house.links[link]?.topics ?? [] }

  private func subscription(on link: LinkID, renewing: [Topic]) -> Action {
    let names = renewing.lazy.filter { $0.link == link }.map(\.name)
    return .subscribe(link, topics: topics(on: link), renewing: Set(names))
  }

  /// Has what is retained on these topics sent again, and what other links hold.
  private mutating func renew(_ topics: [Topic], at now: Instant) -> [Action] {
    let others = connections(to: Set(topics.map(\.link))).map(\.link).filter { $0 != .broker }
    return others.map { subscription(on: $0, renewing: topics) } + look(at: topics, now: now)
  }

  /// Asks the chosen devices for their states, if their links are up.
  package mutating func requests(at now: Instant, for isChosen: (Device) -> Bool) -> [Action] {
    let up = Set(connections.filter { $0.state == .up }.map(\.link))
    return house.requests(at: now) { device in
      device.request.map { up.contains($0.topic.link) } == true && isChosen(device)
    }.map(Action.request)
  }
}
