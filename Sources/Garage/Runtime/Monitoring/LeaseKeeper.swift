import GarageConfig
import GarageCore
import GarageLease
import SystemKit
import TextKit

/// Ties this process's `LeaseClient` to its config, its doors and its events.
package final class LeaseKeeper: Observer {
  /// How long the exit waits for the broker to take the last records.
  private static let flushTime: Seconds = 1

  package var terms: DoorLease.Terms = DoorLease.Terms()
  /// On the doors' own connection.
  var roundTrip: (@escaping () -> Void) -> Void = { $0() }
  private let workspace: Workspace
  private let events: EventQueue
  private let factory: any LinkFactory
  /// The client, and the settings that it was made for.
  private var current: (client: LeaseClient, broker: Broker, account: Account)?
  private var changedKeys: Set<String?> = []
  private var hasWritten = false
  /// The call-offs that are under way, which the exit waits for.
  private var errands: [Cancellable] = []

  init(events: EventQueue, links: any LinkFactory, in workspace: Workspace) {
    self.events = events
    self.workspace = workspace
    factory = links
  }

  private var scheduler: any Scheduler { workspace.system.scheduler }
  private var client: LeaseClient? { current?.client }
  package var state: LeaseClient.State? { client?.state }

  /// Connects if the config has a lease, and a door that needs it. Reads never call this.
  func start(for devices: [Device]) {
    let config = workspace.config
    guard let broker = config.broker, broker.lease != .off,
      devices.contains(where: { $0.door?.actuator != nil })
    else { return current.take()?.client.close() ?? () }
    if let current, current.broker == broker, current.account == config.account { return }
    current?.client.close()
    let client = workspace.makeLeaseClient(by: factory)
    current = (client, broker, config.account)
    client.otherRoundTrip = roundTrip
    client.connect(anew: broker.lease == .required)
    client.changed = { [self] key in
      // One event for a whole burst, since each has a ledger read.
      guard changedKeys.insert(key).inserted else { return }
      scheduler.soon { [self] in
        changedKeys.remove(key)
        if current != nil { events.post([.leaseChanged(key: key)]) }
      }
    }
  }

  /// Nil for a device that has no lease.
  func key(of device: Device) -> String? {
    client == nil || device.door?.actuator == nil ? nil : workspace.ledgers.relayKey(of: device)
  }

  func lease(of device: Device) -> DoorLease? {
    guard let client, let key = key(of: device) else { return nil }
    return DoorLease(
      client.board(for: key), key: key, of: device, machine: workspace.system.processes.hostName,
      terms: terms)
  }

  /// Brings a command's lease up to date, or makes it.
  func machine(_ old: LeaseMachine?, for device: Device, _ command: DoorCommand, id: String)
    -> LeaseMachine?
  {
    guard let client, let lease = lease(of: device) else { return old }
    var machine = old ?? LeaseMachine(lease, id: id)
    (machine.door, machine.link, machine.need) = (lease, client.state, .optional)
    // Nothing may keep a door from being stopped.
    guard command.verb != .stop, client.state != .ready else { return machine }
    if client.standing.wasGiven, !command.isForced { machine.need = .given }
    if case .down = client.state, client.hasStalled, !command.isForced { machine.need = .given }
    // Another machine may have a hold.
    if case .down = client.state, command.attendance != .attended { machine.need = .required }
    if current?.broker.lease == .required { machine.need = .required }
    return machine
  }

  /// Why there is no lease, once, if this process has found that out.
  func takeNews() -> String? { client?.news.take() }

  /// Waits until the records are in, or will not come. `done` may run before this returns.
  func awaitRecords(within time: Seconds, isBrokerUp: Bool, done: @escaping () -> Void)
    -> Cancellable
  {
    if case .down? = state { client?.connect(anew: true) }
    client?.giveUp(after: min(time, LeaseClient.patience), isBrokerUp: isBrokerUp)
    let end = scheduler.uptime + min(time, LeaseClient.patience)
    var mayRetry = isBrokerUp
    return wait(
      until: { [self] in
        // One cut link says nothing of the broker. With less time, a stall would pass for silence.
        if case .down? = state, mayRetry, scheduler.uptime < end {
          mayRetry = false
          client?.connect(anew: true)
          client?.giveUp(after: min(time, LeaseClient.patience), isBrokerUp: true)
        }
        return state != .connecting
      }, done: done)
  }

  /// Calls off the closes that are giving their warning on other machines. `done` gets whether
  /// there was one, or nil if it may have gone ahead.
  func callOffWarnings(of device: Device, done: @escaping (Bool?) -> Void) {
    if client == nil { start(for: [device]) }
    guard key(of: device) != nil else { return done(false) }
    let errand = Cancellable {}
    errands = errands.filter(\.isActive) + [errand]
    let finish = { [self] (found: Bool?) in
      guard errand.isActive else { return }
      errand.cancel()
      done(found)
      client?.changed(nil)
    }
    scheduler.after(LeaseClient.patience + DoorMachine.roundTripLimit) { finish(nil) }
    _ = wait { [self] in
      state != .connecting
    } done: { [self] in
      guard state == .ready else { return finish(client?.standing.wasGiven == true ? nil : false) }
      let warnings = lease(of: device)?.warnings(at: scheduler.now) ?? []
      guard !warnings.isEmpty else { return finish(false) }
      let (before, now) = (lease(of: device), scheduler.now)
      perform(warnings.map(DoorLease.Action.delete), for: device)
      let bars = try? workspace.ledgers.update(device) { ledger in
        before?.adopt(into: &ledger.holds, at: now)
        before?.bar(after: warnings, in: &ledger.holds, at: now)
        return before?.publish(ledger.holds, at: now)
      }
      perform(bars ?? [], for: device)
      client?.look { [self] in
        let claims = { [self] in lease(of: device)?.claims(after: warnings) ?? [] }
        _ = wait(until: { !claims().contains(false) }) { finish(claims().isEmpty ? true : nil) }
      }
    }
  }

  /// For a read that has seen doors closed after their closes failed: tells the other machines.
  func liftFailures(of devices: [Device], done: @escaping () -> Void) {
    start(for: devices)
    _ = awaitRecords(within: Self.flushTime, isBrokerUp: false) { [self] in
      for device in devices {
        guard state == .ready, let lease = lease(of: device) else { continue }
        let actions = try? workspace.ledgers.update(device) {
          lease.update(&$0, at: scheduler.now) + lease.tidy(&$0, at: scheduler.now)
        }
        perform(actions ?? [], for: device)
      }
      stop(done: done)
    }
  }

  /// Writes records, and sees one come back. `done` gets the client's state if that fails.
  func confirm(
    _ actions: [DoorLease.Action], for device: Device, done: @escaping (LeaseClient.State?) -> Void
  ) {
    perform(actions, for: device)
    guard let client, state == .ready, case .put(_, let topic, _)? = actions.first else {
      return done(state == .ready ? nil : state)
    }
    client.check(topic)
    _ = wait { [self] in
      state != .ready || client.board(for: topic.key).checked.contains(topic)
    } done: { [self] in
      done(state == .ready ? nil : state)
    }
  }

  func perform(_ actions: [DoorLease.Action], for device: Device) {
    for action in actions {
      guard case .report(let verb, let machine) = action else {
        hasWritten = true
        client?.perform(action)
        continue
      }
      events.post([.leasedPress(device, verb, machine: machine)])
    }
  }

  package func handle(_ event: Event, at now: Instant) {}

  /// A socket that is closed with unread data is reset, and the broker may then drop our last words.
  package func stop(done: @escaping () -> Void) {
    var done: (() -> Void)? = done
    let finish = { [self] in
      current.take()?.client.close()
      done.take()?()
    }
    client?.giveUp(after: Self.flushTime, isBrokerUp: false)
    _ = wait { [self] in
      !errands.contains(where: \.isActive)
    } done: { [self] in
      guard hasWritten, state == .ready else { return finish() }
      scheduler.after(Self.flushTime, finish)
      client?.flush(done: finish)
    }
  }

  private func wait(until isDone: @escaping () -> Bool, done: @escaping () -> Void) -> Cancellable {
    var subscription: EventQueue.Subscription?
    let waiting = Cancellable { _ = subscription.take() }
    let check = {
      guard waiting.isActive, isDone() else { return }
      waiting.cancel()
      done()
    }
    subscription = events.subscribe { event, _ in if case .leaseChanged = event { check() } }
    check()
    return waiting
  }
}

extension Workspace {
  package func makeLeaseClient(by factory: any LinkFactory) -> LeaseClient {
    let path = "\(paths.doors)/\(Path.digest(of: config.name(of: .broker)))-lease.json"
    return LeaseClient(LeaseStanding(path: path, on: system), on: system.scheduler) {
      [config] () throws(Failure) in try factory.makeClient(for: .records, config: config)
    }
  }
}
