import GarageConfig
import GarageCore
import GarageHub
import SystemKit
import TextKit

/// Mirrors the published doors while this watcher leads, and withdraws what is published no more.
final class HubPublisher: Observer {
  /// What a connection was made for.
  private struct Basis: Equatable {
    let term: Int
    let prefix: String
    let broker: Broker?
    let account: Account
  }

  /// The time between attempts to withdraw, while the broker is away, and once it has hung up.
  private static let sweepInterval: Seconds = 5
  private static let deniedInterval: Seconds = 3600

  private let monitor: Monitor
  private let leadership: Leadership
  private let workspace: Workspace
  private let holds: HoldKeeper
  private let commands: HubCommands
  private var current: (client: HubClient, basis: Basis)?
  /// What waits for the last connection's goodbye. Nil unless that is under way.
  private var afterClosing: (() -> Void)?
  private var sweeper: (any BrokerClient)?
  /// The uptime at which to look for topics to withdraw.
  private var nextSweep = Seconds.zero
  private var changed: Set<String> = []
  private var lastWarning: String?
  private var readConfig: () -> Void = {}
  @AutoCancel private var ticks: Cancellable?

  init(_ runtime: Runtime, _ leadership: Leadership, _ holds: HoldKeeper) {
    monitor = runtime.monitor
    workspace = runtime.workspace
    self.leadership = leadership
    self.holds = holds
    commands = HubCommands(runtime.commands, holds)
  }

  private var scheduler: any Scheduler { workspace.system.scheduler }

  /// Nil unless this watcher leads, both here and at the broker.
  private var leader: HubClient? {
    current.flatMap { $0.client.isLeading && leadership.term == $0.basis.term ? $0.client : nil }
  }

  /// `readConfig` runs before each command, so that a right ends when it is taken away.
  func start(readConfig: @escaping () -> Void) {
    self.readConfig = readConfig
    commands.answer = { [self] in leader?.send($0) }
    ticks = scheduler.every(.tick, update)
    update()
  }

  func handle(_ event: Event, at now: Instant) {
    switch event {
    case .state(let report) where current != nil && report.status.device.kind == .door:
      changed.insert(report.status.name)
    case .connection(let link, _) where link != .broker:
      changed.formUnion(current?.client.hub.doors ?? [])
    case .holdChanged(let name): changed.insert(name)
    case .command(let request, .pressed): commands.notePress(of: request)
    case .reloaded:
      nextSweep = 0
      current?.client.record.doors = workspace.publishedDoors
      // A door that was renamed has its hold under the new name only once that is looked at.
      holds.look(at: workspace.config.hub?.doors ?? [])
      update()
      showAll()
    default: break
    }
  }

  func burstEnded() {
    guard !changed.isEmpty else { return }
    defer { changed = [] }
    guard let leader else { return }
    leader.show(mirror(of: leader.hub.doors.filter(changed.contains), leader.hub))
  }

  func stop(done: @escaping () -> Void) {
    ticks = nil
    sweeper.take()?.close()
    if afterClosing == nil { close(then: done) } else { afterClosing = done }
  }

  /// Follows the config and the lead.
  private func update() {
    guard ticks != nil, afterClosing == nil else { return }
    let config = workspace.config
    let basis = config.hub.flatMap { hub in
      leadership.term.map {
        Basis(term: $0, prefix: hub.prefix, broker: config.broker, account: config.account)
      }
    }
    if let current, current.basis != basis { return close(then: update) }
    if let hub = config.hub, let basis {
      if current == nil { connect(hub, basis) }
      if current?.client.hub != hub { commands.callOff() }
      current?.client.hub = hub
    }
    sweep()
  }

  private func connect(_ hub: Hub, _ basis: Basis) {
    let (system, config, factory) = (workspace.system, workspace.config, monitor.factory)
    let id = system.crypto.randomID()
    let record = PublisherRecord(
      id: id, machine: system.processes.hostName,
      owner: workspace.published.owner ?? id, config: workspace.file.digest,
      doors: workspace.publishedDoors)
    let client = HubClient(
      hub, as: record, after: workspace.published.id, on: scheduler
    ) { (role: BrokerClientRole) throws(Failure) in
      try factory.makeClient(for: role, config: config)
    }
    (current, nextSweep) = ((client, basis), 0)
    client.report = { [self] in follow($0, under: hub) }
    client.isBarred = { [workspace] in workspace.refusal(toFollow: $0) != nil }
    client.start()
  }

  private func close(then next: @escaping () -> Void) {
    guard let (client, basis) = current.take() else { return next() }
    guard leadership.term == basis.term else {
      client.abandon()
      return next()
    }
    afterClosing = next
    client.close { [self] in afterClosing.take()?() }
  }

  private func follow(_ report: HubClient.Report, under hub: Hub) {
    switch report {
    case .due(let leftovers): showAll(besides: leftovers)
    case .command(let message, let age):
      readConfig()
      if let leader { commands.take(message, age: age, from: leader.hub) }
    case .outOfTouch: commands.callOff()
    case .standingBy(let other):
      // What we had left there is the other's to withdraw.
      if leadership.isLeading { remember(isSettled: true) { $0.filter { !hub.owns($0) } } }
      warn(
        workspace.refusal(toFollow: other)
          ?? "a watcher on \(other.machine) publishes under \(hub.prefix.escaped), so this one"
          + " stands by")
    case .trouble(let reason): warn("cannot publish to the hub: \(reason)")
    }
  }

  private func showAll(besides leftovers: [String] = []) {
    guard let leader else { return }
    let (hub, store) = (leader.hub, workspace.published)
    var known = Set(hub.retainedTopics)
    let old = (store.topics.filter(hub.owns) + leftovers).filter { known.insert($0).inserted }
    // They are on record before they are sent, and until their withdrawal has arrived.
    remember(leader.record, isSettled: true) {
      $0.filter { !hub.owns($0) } + old + hub.retainedTopics
    }
    let announced =
      hub.announces ? hub.doors.compactMap { monitor.house.status(of: $0)?.device } : []
    let messages = mirror(of: hub.doors, hub) + announced.map(hub.announcement)
    let near = old.filter(hub.isUnderPrefix)
    leader.show(all: messages, inPlaceOf: harmless(near)) { [self] in
      lastWarning = nil
      if self.leader?.hub == hub { forget(near) }
    }
    if near != old, nextSweep == .infinity { nextSweep = 0 }
    sweep()
  }

  private func mirror(of doors: [String], _ hub: Hub) -> [Hub.Retained] {
    doors.compactMap(monitor.house.status(of:)).flatMap { status in
      let isAway = status.device.links.contains { $0 != .broker && monitor[$0]?.state != .up }
      return hub.mirror(of: status, isReached: !isAway, isHeld: holds[status.name] != nil)
    }
  }

  /// Withdraws what lies outside the prefix. That has a connection of its own, since a broker may
  /// hang up on a topic that it denies.
  private func sweep() {
    guard scheduler.uptime >= nextSweep, sweeper == nil else { return }
    let config = workspace.config
    let wanted = Set(config.hub?.retainedTopics ?? [])
    let old = workspace.published.topics.filter { topic in
      guard let hub = config.hub, hub.owns(topic) else { return true }
      return leader != nil && !hub.isUnderPrefix(topic) && !wanted.contains(topic)
    }
    guard !old.isEmpty else {
      nextSweep = .infinity
      return
    }
    guard leadership.isLeading else { return }
    nextSweep = scheduler.uptime + Self.sweepInterval
    sweeper = try? monitor.factory.makeClient(for: .plain, config: config)
    sweeper?.open(topics: [], deadline: scheduler.uptime + MonitorMachine.connectTimeout) {
      [self] event in
      if case .down = event { sweeper = nil }
      guard case .up = event else { return }
      guard workspace.config == config else { return sweeper.take()?.close() ?? () }
      nextSweep = scheduler.uptime + Self.deniedInterval
      for topic in harmless(old) { sweeper?.retain([], on: topic, expiry: nil) }
      sweeper?.roundTrip(timeout: MonitorMachine.connectTimeout) { [self] in
        sweeper.take()?.close()
        if workspace.config == config, forget(old) { nextSweep = 0 }
      }
    }
  }

  /// A topic may since have become a door's, which could take an empty message as a press.
  private func harmless(_ topics: [String]) -> [String] {
    guard !topics.isEmpty else { return [] }
    let users = workspace.config.usersOfTopics
    return topics.filter { users.values(matching: $0).isEmpty }
  }

  /// Returns whether that was saved.
  @discardableResult
  private func forget(_ topics: [String]) -> Bool {
    let gone = Set(topics)
    remember { $0.filter { !gone.contains($0) } }
    return gone.isDisjoint(with: workspace.published.topics)
  }

  /// `isSettled` once it is known who leads, which ends a wish to take over.
  private func remember(
    _ record: PublisherRecord? = nil, isSettled: Bool = false, _ change: ([String]) -> [String]
  ) {
    do throws(SystemError) {
      try workspace.published.update(record, change)
      if isSettled { try workspace.published.wish(toTakeOver: nil) }
    } catch {
      workspace.diagnostics.warn(of: error, in: workspace.paths)
    }
  }

  private func warn(_ text: String) {
    if text != lastWarning { monitor.events.post([.warning(text)]) }
    lastWarning = text
  }
}
