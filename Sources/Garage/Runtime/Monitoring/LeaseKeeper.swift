import GarageConfig
import GarageCore
import SystemKit
import TextKit

/// This process's end of the lease: it hears the records on the broker's link, and writes ours.
package final class LeaseKeeper: Observer {
  /// How long the exit waits for the broker to take the last records.
  private static let flushTime: Seconds = 1
  /// After a hang-up on a record, connections made within this time write none.
  private static let grudge: Seconds = 600

  package var terms: DoorLease.Terms = DoorLease.Terms()
  private let workspace: Workspace
  private let events: EventQueue
  private let purpose: MonitorMachine.Purpose
  private var boards: [String: LeaseBoard] = [:]
  private var link: (any Link)?
  private var isUp = false
  /// Why the present link can carry no lease.
  private var obstacle: String?
  private var hungUpAt = -Seconds.infinity
  /// When a watcher next reconnects to get the lease back, and how long it waits after that.
  private var retry: (time: Seconds, delay: Seconds) = (.infinity, LeaseKeeper.grudge)
  private var hasWritten = false
  private var changedKeys: Set<String> = []

  init(for purpose: MonitorMachine.Purpose, events: EventQueue, in workspace: Workspace) {
    self.purpose = purpose
    self.events = events
    self.workspace = workspace
  }

  private var scheduler: any Scheduler { workspace.system.scheduler }

  /// Reads take no part.
  private var mode: LeaseMode {
    purpose == .command || purpose == .watch ? workspace.config.broker?.lease ?? .off : .off
  }

  /// Nil for a device that has no lease.
  func key(of device: Device) -> String? {
    guard mode != .off, let actuator = device.door?.actuator, actuator.topic.link == .broker else {
      return nil
    }
    return Path.digest(of: actuator.relay)
  }

  func lease(of device: Device) -> DoorLease? {
    guard let key = key(of: device), let door = device.door else { return nil }
    var board = boards[key] ?? LeaseBoard()
    board.obstacle = obstacle ?? board.obstacle
    let identity = LeaseRecord.DoorIdentity(
      sources: Set(device.sourcePlaces.map(Path.digest)),
      payloads: Set(device.movingPayloads.map { Path.digest(of: $0.text) }))
    return DoorLease(
      board, key: key, door: door, identity: identity,
      machine: workspace.system.processes.hostName, terms: terms)
  }

  func machine(for device: Device, id: String) -> LeaseMachine? {
    lease(of: device).map { LeaseMachine($0, mode: mode, name: device.name, id: id) }
  }

  /// What the broker's link must listen to for these devices.
  func filters(for devices: [Device]) -> [String] {
    guard mode != .off else { return [] }
    let keys = Set(devices.compactMap(key))
    boards = Dictionary(uniqueKeysWithValues: keys.map { ($0, boards[$0] ?? LeaseBoard()) })
    return keys.sorted().flatMap(LeaseTopic.filters)
  }

  /// Call after `filters`, with a link to the broker that is not yet open.
  func attach(_ link: any Link) {
    // A watcher may be given its first door later.
    guard mode != .off, purpose == .watch || !boards.isEmpty else { return }
    self.link = link
    for key in boards.keys { boards[key]?.obstacle = nil }
    obstacle = scheduler.uptime < hungUpAt + Self.grudge ? LeaseObstacle.hungUp : nil
    if obstacle == nil { link.askForLease() }
  }

  /// Whether a watcher should reconnect. What looked like a broker without a lease may have been a
  /// restart. One that really has none is tried less and less often.
  func takeRetry() -> Bool {
    guard scheduler.uptime >= retry.time else { return false }
    retry = (.infinity, retry.delay * 2)
    return true
  }

  func detach() {
    retry.time = .infinity
    link = nil
    isUp = false
  }

  /// The next connection speaks the config's `protocol`, and only listens to the records.
  func noteHangUp() { hungUpAt = scheduler.uptime }

  /// Returns whether the event is the lease's alone.
  func take(_ event: LinkEvent) -> Bool {
    guard let link else { return false }
    switch event {
    case .message(let message):
      return change(message.topic) { board, topic in
        board.hear(
          message.payload, on: topic, expiry: message.expiry, isRetained: message.isRetained,
          at: scheduler.now)
      }
    case .oversize(let topic, _): return change(topic) { $0.hear(nil, on: $1, at: scheduler.now) }
    case .refused(let topic, let cause):
      return change(topic) { board, _ in board.obstacle = LeaseObstacle.refused(cause: cause) }
    case .noLease(let reason):
      obstacle = reason
      return true
    case .up:
      isUp = true
      if !link.retains { obstacle = obstacle ?? LeaseObstacle.noRetain }
      if purpose == .watch, let obstacle, !boards.isEmpty {
        events.post([.warning("this connection has no lease: \(obstacle)")])
        let mayPass = [LeaseObstacle.hungUp, LeaseObstacle.noAnswer].contains(obstacle)
        if mayPass { retry.time = scheduler.uptime + retry.delay }
      }
      return false
    case .warning, .identified, .down: return false
    }
  }

  /// The link has sent all that the broker held at the uptime `asked`.
  func caughtUp(from asked: Seconds) {
    guard link != nil, obstacle == nil else { return }
    for (key, board) in boards where board.obstacle == nil { boards[key]?.completeAt = asked }
  }

  func perform(_ actions: [DoorLease.Action], for device: Device) {
    for action in actions {
      switch action {
      case .put(let record, let topic, let lifetime):
        let expiry = LeaseTopic.expiry(for: lifetime)
        boards[topic.key]?.put(record, on: topic, lifetime: Seconds(expiry), at: scheduler.now)
        write(record.payload, on: topic, expiry: expiry)
      case .delete(let topic):
        boards[topic.key]?.delete(topic)
        write([], on: topic, expiry: nil)
      case .lookAgain: link?.renew(key(of: device).map(LeaseTopic.filters) ?? [])
      case .report(let verb, let machine):
        events.post([.leasedPress(device, verb, machine: machine)])
      case .warn(let text): events.post([.warning(text, device: device.name)])
      }
    }
  }

  package func handle(_ event: Event, at now: Instant) {}

  /// A socket that is closed with unread data is reset, and the broker may then drop our last words.
  package func stop(done: @escaping () -> Void) {
    guard hasWritten, isUp else { return done() }
    var done: (() -> Void)? = done
    let limit = scheduler.after(Self.flushTime) { done.take()?() }
    link?.roundTrip(timeout: nil) {
      limit.cancel()
      done.take()?()
    }
  }

  private func write(_ payload: [UInt8], on topic: LeaseTopic, expiry: Int?) {
    guard isUp, obstacle == nil, boards[topic.key]?.obstacle == nil else { return }
    hasWritten = true
    link?.retain(payload, on: topic, expiry: expiry)
    workspace.diagnostics.trace?(
      expiry.map { "retaining \(topic.name.escaped) for \($0)s" }
        ?? "deleting \(topic.name.escaped)"
    )
  }

  private func change(_ name: Topic, _ edit: (inout LeaseBoard, LeaseTopic) -> Void) -> Bool {
    guard let topic = LeaseTopic(name: name.name), var board = boards.removeValue(forKey: topic.key)
    else { return false }
    edit(&board, topic)
    boards[topic.key] = board
    // One event for a whole burst, since each has a ledger read.
    guard changedKeys.insert(topic.key).inserted else { return true }
    scheduler.soon { [self] in
      changedKeys.remove(topic.key)
      if link != nil { events.post([.leaseChanged(key: topic.key)]) }
    }
    return true
  }
}
