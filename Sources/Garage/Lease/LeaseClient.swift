import GarageCore
import SystemKit
import TextKit

/// One process's connection for the lease. It hears every door's records, and writes ours.
package final class LeaseClient {
  package enum State: Equatable, Sendable {
    case connecting
    /// All that the broker holds has been heard.
    case ready
    case denied(LeaseObstacle)
    case down(Failure)
  }

  /// How long a command waits for the connection, once it has its door's state.
  package static let patience: Seconds = 2
  /// How long after two round trips a record may come back. It is longer at a broker that has
  /// given a lease, where a late one would refuse the command.
  private static let storeDelay: (untried: Seconds, given: Seconds) = (0.3, 1.5)
  /// TCP, TLS, the login with the subscription, and two to catch up.
  private static let flightsToConnect = 5
  /// More doors than this are a flood.
  private static let mostBoards = 1000

  package private(set) var state: State = .connecting
  /// Why there is no lease, if this client has just found that out and nobody has been told.
  package var news: String?
  /// Whether the last attempt ended because the whole network stalled, which says nothing of the
  /// broker.
  package private(set) var hasStalled: Bool = false
  package let standing: LeaseStanding
  /// Runs with the key of the door whose records have changed, or nil when the state has.
  package var changed: (String?) -> Void = { _ in }
  /// Makes a round trip to the same broker on another connection.
  package var otherRoundTrip: (@escaping () -> Void) -> Void = { $0() }
  private let scheduler: any Scheduler
  private let makeClient: () throws(Failure) -> any BrokerClient
  private var client: (any BrokerClient)?
  private var boards: [String: LeaseBoard] = [:]
  /// The uptime at which the last connection that caught up began.
  private var completeAt = -Seconds.infinity
  private var hangUps = 0
  /// Our records that have not come back yet.
  private var unchecked: Set<LeaseTopic> = []
  /// What must reach the broker however late.
  private var backlog: [DoorLease.Action] = []
  private var failures = 0
  @AutoCancel private var timer: Cancellable?

  package init(
    _ standing: LeaseStanding, on scheduler: any Scheduler,
    makeClient: @escaping () throws(Failure) -> any BrokerClient
  ) {
    self.standing = standing
    self.scheduler = scheduler
    self.makeClient = makeClient
  }

  private var now: Instant { Instant(uptime: scheduler.uptime, wall: scheduler.wall) }

  package func board(for key: String) -> LeaseBoard {
    var board = boards[key] ?? LeaseBoard()
    board.completeAt = completeAt
    return board
  }

  /// `anew` also tries a broker that has given no lease today.
  package func connect(anew: Bool) {
    close()
    if !anew, let obstacle = standing.obstacle {
      // `doctor` may find otherwise before the day is over.
      timer = scheduler.after(600) { [self] in connect(anew: false) }
      return become(.denied(obstacle))
    }
    for key in boards.keys { boards[key]?.forgetHolds() }
    become(.connecting)
    let (start, filters) = (scheduler.uptime, LeaseTopic.filters)
    var rejection: Rejection?
    do { client = try makeClient() } catch { return become(.down(error)) }
    client?.open(topics: filters, deadline: start + MonitorMachine.connectTimeout) { [self] event in
      switch event {
      case .up where client?.retains == false: deny(.noRetain)
      case .up: client?.catchUp { [self] in catchUp(to: start) }
      case .message(let message): hear(message.payload, on: message.topic, message)
      case .oversize(let topic, _): hear(nil, on: topic, nil)
      case .refused: deny(.refused)
      case .rejected(let cause): rejection = cause
      case .down where rejection == .version: deny(.noVersion5)
      case .down(let failure): lose(failure, isHangUp: rejection == .hangUp || !unchecked.isEmpty)
      case .warning, .identified: break
      }
    }
  }

  /// A command is waiting. `isBrokerUp` says that the broker answers others, so that its silence here
  /// is a denial.
  package func giveUp(after time: Seconds, isBrokerUp: Bool) {
    guard state == .connecting else { return }
    hasStalled = false
    timer = scheduler.after(time) { [self] in
      // A wait too short to tell silence from a stall counts as a stall.
      hasStalled = isBrokerUp
      guard isBrokerUp, time >= Self.patience, !standing.wasGiven else { return timeOut() }
      let limit = scheduler.after(DoorMachine.roundTripLimit, timeOut)
      timer = limit
      denySilence(afterRoundTrips: Self.flightsToConnect, while: limit)
    }
  }

  /// A stalled network is silent too, so the broker must first answer another connection for as long
  /// as ours would take to come up.
  private func denySilence(afterRoundTrips count: Int, while limit: Cancellable) {
    guard limit.isActive else { return }
    guard count > 0 else { return deny(.noAnswer) }
    otherRoundTrip { [self] in denySilence(afterRoundTrips: count - 1, while: limit) }
  }

  private func timeOut() {
    lose(Failure(.unreachable, "the broker did not answer in time"), isHangUp: false)
  }

  package func close() {
    timer = nil
    backlog += unchecked.map(DoorLease.Action.delete)
    unchecked = []
    client.take()?.close()
  }

  /// `done` runs when the broker has all that we wrote, and we have all that it had by then. Some
  /// brokers pass a message on after they have answered the first round trip.
  package func look(done: @escaping () -> Void) {
    client?.roundTrip(timeout: DoorMachine.roundTripLimit) { [self] in
      client?.roundTrip(timeout: DoorMachine.roundTripLimit, done: done)
    }
  }

  /// `done` runs when the broker has all that we wrote.
  package func flush(done: @escaping () -> Void) { client?.roundTrip(timeout: nil, done: done) }

  package func perform(_ action: DoorLease.Action) {
    switch action {
    case .put(_, let topic, _) where topic.kind == .hold && state != .ready: break
    case .put(let record, let topic, let lifetime):
      let expiry = LeaseTopic.expiry(for: lifetime)
      boards[topic.key, default: LeaseBoard()].put(
        record, on: topic, lifetime: Seconds(expiry), at: now)
      guard state == .ready else { return topic.kind == .failed ? backlog.append(action) : () }
      client?.retain(record.payload, on: topic.name, expiry: expiry)
      if !record.isSent { check(topic) }
    case .delete(let topic):
      boards[topic.key, default: LeaseBoard()].delete(topic)
      state == .ready ? client?.retain([], on: topic.name, expiry: nil) : backlog.append(action)
    case .report: break
    }
  }

  /// Announce, then look: of two machines that do this, at least one sees the other.
  package func check(_ topic: LeaseTopic) {
    unchecked.insert(topic)
    boards[topic.key]?.checked.remove(topic)
    client?.renew([LeaseTopic.filter(for: topic.kind)])
    look { [self] in
      let delay = standing.wasGiven ? Self.storeDelay.given : Self.storeDelay.untried
      awaitReturn(of: topic, until: scheduler.uptime + delay)
    }
  }

  private func awaitReturn(of topic: LeaseTopic, until limit: Seconds) {
    guard unchecked.contains(topic) else { return }
    guard let entry = boards[topic.key]?.entries[topic] else {
      _ = unchecked.remove(topic)
      return
    }
    guard entry.route == .store else {
      guard scheduler.uptime < limit else { return deny(.notReturned) }
      _ = scheduler.after(0.02) { [self] in awaitReturn(of: topic, until: limit) }
      return
    }
    unchecked.remove(topic)
    hangUps = 0
    standing.note(nil)
    boards[topic.key]?.checked.insert(topic)
    changed(topic.key)
  }

  private func hear(_ payload: [UInt8]?, on name: Topic, _ message: Message?) {
    guard let topic = LeaseTopic(name: name.name),
      boards[topic.key] != nil || boards.count < Self.mostBoards
    else { return }
    boards[topic.key, default: LeaseBoard()].hear(
      payload, on: topic, expiry: message?.expiry, isRetained: message?.isRetained == true,
      at: now)
    changed(topic.key)
  }

  private func catchUp(to start: Seconds) {
    (timer, completeAt, failures, news, state) = (nil, start, 0, nil, .ready)
    let overdue = backlog
    backlog = []
    overdue.forEach(perform)
    changed(nil)
  }

  private func deny(_ obstacle: LeaseObstacle) {
    // A broker may show our claim to others, and not to us.
    for topic in unchecked { client?.retain([], on: topic.name, expiry: nil) }
    close()
    backlog = []
    standing.note(obstacle)
    news = obstacle.text
    timer = scheduler.after(600) { [self] in connect(anew: false) }
    become(.denied(obstacle))
  }

  /// One hang-up may be a cut link. Only two in a row are the broker's answer.
  private func lose(_ failure: Failure, isHangUp: Bool) {
    close()
    guard isHangUp, !standing.wasGiven else {
      (failures, news) = (failures + 1, failure.message)
      timer = scheduler.after(min(30, 0.125 * Seconds(1 << min(failures, 10)))) { [self] in
        connect(anew: true)
      }
      return become(.down(failure))
    }
    hangUps += 1
    guard hangUps < 2 else {
      hangUps = 0
      return deny(.hungUp)
    }
    // To delete the record that it hung up on would only make it hang up again.
    backlog = []
    connect(anew: true)
    giveUp(after: Self.patience, isBrokerUp: true)
  }

  private func become(_ next: State) {
    state = next
    changed(nil)
  }
}
