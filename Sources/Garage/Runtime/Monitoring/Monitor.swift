import GarageConfig
import GarageCore
import SystemKit
import TextKit

package protocol LinkFactory {
  /// Makes one connection, which is not yet open.
  func makeLink(_ link: LinkID, config: Config) throws(Failure) -> any Link
  func makeClient(for role: BrokerClientRole, config: Config) throws(Failure) -> any BrokerClient
}

/// Carries out what `MonitorMachine` decides, on the links that it is handed.
package final class Monitor {
  /// How often a check is made while the broker drops its answers. Each takes a second.
  private static let checkAttempts = 5

  package let events: EventQueue
  package let leases: LeaseKeeper
  /// Chooses the links that wait for `reconnect`.
  package var staysDown: (LinkID) -> Bool = { _ in false }
  /// The uptime at which the broker's last round trip began. What it had before then, we have had
  /// too, or never will.
  private(set) var caughtUpTo = -Seconds.infinity
  private var machine: MonitorMachine
  private var links: [LinkID: any Link] = [:]
  let factory: any LinkFactory
  private let workspace: Workspace
  private let scheduler: any Scheduler
  private var subscription: EventQueue.Subscription?
  /// The checks whose round trip has ended, while a retained message may still come for them.
  private var lateChecks: [(look: Look, done: () -> Void)] = []
  private let created: Seconds
  private var timerDue = Seconds.infinity
  @AutoCancel private var timer: Cancellable?
  @AutoCancel private var ticks: Cancellable?

  init(
    _ devices: [Device], for purpose: MonitorMachine.Purpose, events: EventQueue,
    links: any LinkFactory, in workspace: Workspace
  ) {
    self.events = events
    self.workspace = workspace
    factory = links
    leases = LeaseKeeper(events: events, links: links, in: workspace)
    scheduler = workspace.system.scheduler
    created = scheduler.uptime
    machine = MonitorMachine(
      devices, for: purpose,
      habits: workspace.readings.habits(of: workspace.config.name(of: .broker)),
      saved: workspace.savedReading,
      linkName: { workspace.config.name(of: $0) },
      jitter: { Double(workspace.system.crypto.randomNumber()) / 0x1p64 })
    leases.roundTrip = { [weak self] done in
      self?.roundTrip([.broker], timeout: nil) { _ in done() }
    }
    recallBeliefs()
  }

  package var house: House { machine.house }
  package var connections: [Connection] { machine.connections }
  package subscript(link: LinkID) -> Connection? { machine[link] }
  var purpose: MonitorMachine.Purpose { machine.purpose }
  var isBehind: Bool { machine.isBehind(at: scheduler.now) }

  /// The connections that this process needs for a device.
  package func connections(of device: Device) -> [Connection] {
    machine.connections(to: machine.links(of: device))
  }

  /// Why one of the device's links is down.
  package func failure(of device: Device) -> Failure? {
    connections(of: device).lazy.compactMap(\.failure).first
  }

  /// Opens the links. Each is up or down by `deadline`, an uptime.
  package func start(deadline: Seconds, extraLinks: Set<LinkID> = []) {
    subscription = events.subscribe { _, _ in
    } burstEnded: { [self] in
      perform(machine.burstEnded(at: scheduler.now))
      schedule()
    }
    ticks = scheduler.every(.tick) { [self] in perform(machine.tick(at: scheduler.now)) }
    machine.extraLinks = extraLinks
    perform(machine.updateLinks(deadline: deadline, staysDown: staysDown, at: scheduler.now))
    if purpose == .command || purpose == .watch { leases.start(for: house.devices) }
  }

  /// Closes the links, with no further event.
  func close() {
    subscription = nil
    (timer, ticks) = (nil, nil)
    perform(connections.map { .close($0.link) })
  }

  func replaceDevices(with devices: [Device], extraLinks: Set<LinkID>) {
    machine.extraLinks = extraLinks
    let before = house
    perform(
      machine.replaceDevices(
        with: devices, saved: workspace.savedReading, staysDown: staysDown, at: scheduler.now))
    recallDoubts(of: devices.filter { before.status(of: $0.name)?.device != $0 })
    recallBeliefs()
    leases.start(for: devices)
  }

  package func reconnect(_ link: LinkID, deadline: Seconds? = nil) {
    perform(machine.connect(link, deadline: deadline, at: scheduler.now))
  }

  package func disconnect(_ link: LinkID) { perform(machine.disconnect(link, at: scheduler.now)) }

  /// Gives a connection up as broken.
  func drop(_ link: LinkID, because reason: String) {
    handle(.down(Failure(.unreachable, reason)), from: link)
  }

  /// Lets states expire now, rather than when the timer comes round.
  func advance() { perform(machine.advance(to: scheduler.now)) }

  /// Shows the devices' retained states without waiting for more.
  func release(_ names: [String]) { perform(machine.release(names, at: scheduler.now)) }

  /// Asks a device for its state, if it can be asked and its link is up.
  func ask(_ name: String) { perform(machine.requests(at: scheduler.now) { $0.name == name }) }

  func adopt(_ reading: WatcherReading, for name: String) {
    events.post(machine.house.adopt(reading, for: name, at: scheduler.now))
  }

  func adopt(_ past: StatePast, for name: String) { machine.house.adopt(past, for: name) }

  func believe(_ belief: DoorBelief, of name: String) {
    let news = machine.house.believe(belief, of: name, at: scheduler.now)
    if !news.isEmpty { events.post(news) }
  }

  func records() -> [(device: Device, reading: SavedReading)] {
    machine.house.records(at: scheduler.now)
  }

  /// What the door rules are to see of a door.
  func observation(of status: DeviceStatus) -> DoorObservation {
    let (device, connections) = (status.device, connections(of: status.device))
    var seen = status.observation
    // If the broker hides whether the door is offline or obstructed, we do not know enough.
    let topics = (device.availability + device.obstructions).map(\.source.topic)
    if connections.contains(where: { !$0.refusedTopics.isDisjoint(with: topics) }) {
      (seen.state, seen.position) = (.unknown, nil)
    }
    if house.openQuestion(to: device.name) != nil { seen.marks.insert(.unanswered) }
    // A message that has waited to be read is as old as our last round trip, for all we know.
    var looked = device.sensingLinks == [.broker] ? caughtUpTo : 0
    // No round trip vouches for a report whose successor may have been dropped.
    if house.mayHaveMissedReport(of: device.name) { looked = min(looked, seen.heard ?? looked) }
    seen.asOf = max(isBehind ? 0 : seen.asOf, looked, connections.map(\.started).min() ?? created)
    return seen
  }

  /// Makes a round trip on each link. If one is down, or goes down, `done` never runs. It gets the
  /// time of the first answer, which has aged while the others were awaited.
  func roundTrip(_ wanted: Set<LinkID>, timeout: Seconds?, done: @escaping (Instant) -> Void) {
    if wanted.isEmpty { return scheduler.soon { done(self.scheduler.now) } }
    let start = scheduler.uptime
    var answers: [Instant] = []
    for connection in machine.connections(to: wanted) {
      openLink(connection.link)?.roundTrip(timeout: timeout) { [self] in
        if connection.link == .broker { caughtUpTo = start }
        answers.append(scheduler.now)
        if answers.count == wanted.count { done(answers[0]) }
      }
    }
  }

  /// A round trip that also has the devices' retained messages sent again, so that nothing which
  /// the broker has dropped for us is still missing when `done` runs. If it keeps dropping those
  /// too, `done` never runs.
  func check(
    _ names: [String], on wanted: Set<LinkID>, timeout: Seconds?, attempt: Int = 1,
    done: @escaping (Instant) -> Void
  ) {
    guard wanted.contains(.broker) else { return roundTrip(wanted, timeout: timeout, done: done) }
    let end = { [self] (answered: Instant) in
      names.filter(house.mayHaveMissedReport).forEach(compareWithLedger)
      done(answered)
    }
    guard let look = machine.beginCheck(of: names, at: scheduler.now) else {
      return roundTrip(wanted, timeout: timeout, done: end)
    }
    recallMissed(in: look)
    links[.broker]?.renew(look.topics.map(\.name))
    roundTrip(wanted, timeout: timeout) { [self] answered in
      perform(machine.lookEnded(look, at: scheduler.now))
      let finish = { [self] in
        if house.wasDropped(look) {
          guard attempt < Self.checkAttempts else { return }
          return check(names, on: wanted, timeout: timeout, attempt: attempt + 1, done: done)
        }
        release(names)
        end(answered)
      }
      lateChecks.append((look, finish))
      schedule()
    }
  }

  func reachesDoor(_ publication: Publication) -> Bool {
    workspace.config.doors.contains { $0.door?.actuator?.isReached(by: publication) == true }
  }

  /// Sends a message once, now or never. It refuses whatever could move a door.
  func send(_ publication: Publication, done: @escaping (Delivery) -> Void) {
    guard !reachesDoor(publication)
    else { return done(.notSent("only open, close, stop and trigger may use a door's topic")) }
    sendUnchecked(publication, done: done)
  }

  /// For `send`, and for a door command alone.
  func sendUnchecked(_ publication: Publication, done: @escaping (Delivery) -> Void) {
    guard let link = openLink(publication.topic.link) else {
      return done(.notSent("\(workspace.config.name(of: publication.topic.link)) is not connected"))
    }
    var isRefused = false
    link.sendOnce(publication) { delivery in
      if case .notSent = delivery { isRefused = true }
      done(delivery)
    }
    // Only now, since an observer's output can block and the write must not wait.
    if !isRefused { events.post([.sent(publication)]) }
  }

  private func openLink(_ id: LinkID) -> (any Link)? { machine[id]?.state == .up ? links[id] : nil }

  private func handle(_ event: LinkEvent, from id: LinkID) {
    if case .identified(let topic, let identity) = event {
      do { try workspace.ledgers.identify(topic, as: identity) } catch {
        workspace.diagnostics.warn(of: error, in: workspace.paths)
      }
      if purpose == .watch { workspace.carryHolds() }
    }
    if id == .broker, case .up = event {
      machine.brokerRetains = links[id]?.retains ?? false
      recallDoubts(of: house.devices)
      // Another process may have pressed while we were away.
      recallBeliefs()
    }
    perform(machine.handle(event, from: id, at: scheduler.now))
    if !lateChecks.isEmpty { scheduler.soon(schedule) }
  }

  private func compareWithLedger(_ name: String) {
    guard let status = house.status(of: name), let door = status.device.door,
      (try? workspace.ledgers.read(status.device))?.overrules(status.observation, of: door) == true
    else { return }
    events.post(machine.house.giveUpState(of: name, at: scheduler.now))
    ask(name)
  }

  private func recallMissed(in look: Look) {
    guard house.hasLagged, purpose != .probe else { return }
    for name in house.doors(in: look) {
      guard let doubt = house.status(of: name).flatMap({ workspace.doubts[$0.device] })
      else { continue }
      events.post(machine.house.recallMissed(doubt, for: name, at: scheduler.now))
    }
  }

  private func recallBeliefs() {
    for device in house.devices {
      guard device.mayInferMovement,
        let ledger = try? workspace.ledgers.read(device)
      else { continue }
      believe(ledger.belief, of: device.name)
    }
  }

  private func recallDoubts(of devices: [Device]) {
    for device in devices where device.kind == .door && purpose != .probe {
      if let doubt = workspace.doubts[device] {
        machine.house.recall(doubt, for: device.name)
      } else if workspace.savedReading(of: device)?.updated != nil,
        workspace.ledgers.stamp(of: device) == nil
      {
        machine.house.recallSavedState(of: device.name, at: scheduler.now)
      }
    }
  }

  private func perform(_ actions: [MonitorMachine.Action]) {
    for (device, old, new) in machine.house.takeDoubts() where purpose != .probe {
      do { try workspace.doubts.store(new, over: old, of: device) } catch {
        workspace.diagnostics.warn(of: error, in: workspace.paths)
      }
    }
    for action in actions {
      switch action {
      case .emit(let news): events.post(news)
      case .close(let id):
        if id == .broker { lateChecks = [] }
        links.removeValue(forKey: id)?.close()
      case .look(let look, let topics):
        recallMissed(in: look)
        links[.broker]?.renew(topics)
        links[.broker]?.roundTrip(timeout: nil) { [self, start = scheduler.uptime] in
          caughtUpTo = start
          perform(machine.lookEnded(look, at: scheduler.now))
          house.doors(in: look).filter(house.mayHaveMissedReport).forEach(compareWithLedger)
          schedule()
        }
      case .subscribe(let id, let topics, let renewing):
        links[id]?.listen(to: topics, renewing: renewing)
      case .request(let publication):
        links[publication.topic.link]?.request(publication)
        events.post([.sent(publication)])
      case .catchUp(let id):
        links[id]?.catchUp { [self] in perform(machine.caughtUp(id, at: scheduler.now)) }
      case .connect(let id, let topics, let deadline):
        do {
          let link = try factory.makeLink(id, config: workspace.config)
          links[id] = link
          link.open(topics: topics, deadline: deadline) { self.handle($0, from: id) }
        } catch {
          handle(.down(error), from: id)
        }
      }
    }
  }

  /// Ends the checks that are complete, and sets the timer.
  private func schedule() {
    while let index = lateChecks.firstIndex(where: { house.due($0.look) <= scheduler.uptime }) {
      lateChecks.remove(at: index).done()
    }
    let due = lateChecks.reduce(machine.deadline) { min($0, house.due($1.look)) }
    guard due < timerDue else { return }
    timerDue = due
    timer = scheduler.at(timerDue) { [self] in
      timerDue = .infinity
      advance()
      schedule()
    }
  }
}
