import GarageConfig
import GarageCore
import Mosquitto
import Platform
import SystemKit
import TextKit

/// One socket to a broker, from the TCP handshake on. Until `start`, it keeps what it hears to
/// itself, so that an attempt which fails leaves no trace.
final class BrokerConnection {
  /// What every attempt of one link has in common.
  struct Plan {
    let broker: Broker
    let barrierFilter: String
    let connector: Connector
    let topics: [String]
    let role: BrokerClientRole?
  }

  enum Manner {
    /// The subscriptions and a barrier go out with the login.
    case pipelined
    /// They wait for the answer to the login.
    case plain
    /// They wait, and each filter has a packet of its own.
    case cautious
  }

  enum Stage: Comparable { case connecting, loggingIn, subscribing, up }

  /// The round trip that follows the first subscriptions.
  private enum CatchUp {
    case underWay(waiting: [() -> Void])
    case answered(at: Seconds)
  }

  /// How long an answer that nobody was waiting for counts as fresh.
  private static let freshFor: Seconds = 0.25
  /// An answer is suspected lost after this long.
  private static let answerTime: Seconds = 2

  let manner: Manner
  private(set) var stage = Stage.connecting
  /// The uptime of the last step towards `up`.
  private(set) var lastProgress = Clock.uptime
  private(set) var subscriptions: SubscriptionQueue
  let plan: Plan
  private let socket: SocketOptions
  private let roundTrips: RoundTrips
  private var client: MosquittoClient?
  private var registrations: [Cancellable] = []
  private var settled: ((BrokerConnection, MosquittoError?) -> Void)?
  private var report: ((LinkEvent) -> Void)?
  private var held: [LinkEvent] = []
  private var firstTrip = CatchUp.answered(at: -.infinity)
  /// Barriers that look for lost answers. Each has the uptime before which those were asked for.
  private var probes: [Int32: Seconds] = [:]
  /// Commands that have gone out, by the id of the barrier that follows each.
  private var deliveries: [Int32: (limit: Cancellable, done: (Delivery) -> Void)] = [:]

  private var loop: EventLoop { plan.connector.loop }
  private var url: BrokerURL { plan.broker.url }

  /// `client` has begun to connect. `settled` runs once, never before this returns: when all the
  /// subscriptions are answered, or with the error that came first.
  init(
    _ client: MosquittoClient, _ plan: Plan, _ manner: Manner,
    settled: @escaping (BrokerConnection, MosquittoError?) -> Void
  ) {
    self.client = client
    self.plan = plan
    self.manner = manner
    self.settled = settled
    socket = SocketOptions(client.descriptor)
    roundTrips = RoundTrips(on: plan.connector.loop)
    // The library gives all filters of a packet the same options.
    let isSingle = manner == .cautious || plan.role?.inboxFilters.isEmpty == false
    subscriptions = SubscriptionQueue(
      filtersPerPacket: isSingle ? 1 : SubscriptionQueue.mostFilters)
    let interest = { [unowned client, socket] () -> EventLoop.Readiness in
      socket.acknowledgeAtOnce()
      return client.wantsWrite ? [.readable, .writable] : .readable
    }
    registrations = [
      loop.watch(client.descriptor, for: interest) { [self] in process($0) },
      loop.every(.tick) { [self] in tick() },
    ]
    _ = subscriptions.replace(with: plan.topics, renewing: [])
    if !plan.topics.isEmpty {
      firstTrip = .underWay(waiting: [])
      roundTrips.add(limit: nil) { [self] in finishFirstTrip() }
    }
    send()
  }

  var retains: Bool { client?.limits.retains ?? true }

  /// Reports what has happened so far, `up` included, and from then on all that happens.
  func start(report: @escaping (LinkEvent) -> Void) {
    self.report = report
    let isRefusal = { (event: LinkEvent) in if case .refused = event { true } else { false } }
    let events = held.filter(isRefusal) + [.up] + held.filter { !isRefusal($0) }
    held = []
    for event in events { self.report?(event) }
  }

  func listen(to topics: [String], renewing: Set<String>) {
    for topic in subscriptions.replace(with: topics, renewing: renewing) {
      // This fails for a topic that was too long to subscribe to. A broken socket shows by itself.
      _ = try? client?.unsubscribe(topic)
    }
    // The first round trip does not follow these.
    if stage == .up, report == nil { firstTrip = .answered(at: -.infinity) }
    sendTogether()
  }

  func renew(_ topics: [String]) {
    subscriptions.renew(topics)
    sendTogether()
  }

  func catchUp(done: @escaping () -> Void) {
    switch firstTrip {
    case .underWay(let waiting): firstTrip = .underWay(waiting: waiting + [done])
    case .answered(let time) where Clock.uptime - time < Self.freshFor: done()
    case .answered: roundTrip(timeout: nil, done: done)
    }
  }

  func roundTrip(timeout: Seconds?, done: @escaping () -> Void) {
    guard client != nil else { return }
    roundTrips.add(limit: timeout.map(limit), done: done)
    send()
  }

  func request(_ publication: Publication) { _ = publish(publication, isRetained: false) }

  /// A record that does not fit the broker's packets is missed when it should come back.
  func retain(_ payload: [UInt8], on topic: String, expiry: Int?) {
    var message = MosquittoMessage(topic: topic, payload: payload, isRetained: true)
    message.expiry = expiry
    _ = publish(message)
  }

  func sendOnce(_ publication: Publication, isRetained: Bool, done: @escaping (Delivery) -> Void) {
    // Behind unsent bytes, the library would queue it.
    guard let client, !client.wantsWrite else {
      return done(.notSent("the link to \(url) is not ready"))
    }
    socket.limitDelivery(to: DoorMachine.deliveryLimit)
    guard publish(publication, isRetained: isRetained) else {
      if deliveries.isEmpty { socket.limitDelivery(to: nil) }
      return done(.notSent(oversize("the command")))
    }
    // If the barrier fails, the connection ends, and no id is needed.
    let id = sendBarrier() ?? -Int32(clamping: deliveries.count)
    deliveries[id] = (limit(DoorMachine.roundTripLimit), done)
  }

  /// No event follows. Without a goodbye, the broker sends our will.
  func close(withGoodbye: Bool = true) {
    (report, settled) = (nil, nil)
    for registration in registrations { registration.cancel() }
    registrations = []
    roundTrips.cancel()
    firstTrip = .answered(at: -.infinity)
    // A DISCONNECT packet would flush a command that is still waiting.
    if deliveries.isEmpty, withGoodbye { client?.disconnect() }
    client = nil
    let undelivered = deliveries.values
    deliveries = [:]
    for delivery in undelivered {
      delivery.limit.cancel()
      delivery.done(.uncertain)
    }
  }

  /// A broker drops answers too for a client that lags. If a later one comes, they are lost.
  private func tick() {
    handle(client?.keepAlive() ?? [])
    let cutoff = Clock.uptime - Self.answerTime
    guard stage == .up, min(subscriptions.oldestSent, roundTrips.oldestSent) < cutoff else {
      return
    }
    if let id = sendBarrier() { probes[id] = cutoff }
  }

  private func process(_ readiness: EventLoop.Readiness) {
    let isBroken = !readiness.isDisjoint(with: .broken)
    if stage == .connecting, !isBroken { advance(to: .loggingIn) }
    let read = { self.client?.process(isBroken: isBroken) ?? [] }
    // The library writes all that was queued behind the login in one of these calls.
    handle(stage == .loggingIn ? socket.coalescing(read) : read())
  }

  private func handle(_ events: [MosquittoEvent]) {
    for event in events where client != nil {
      switch event {
      case .message(let message):
        var heard = Message(
          topic: Topic(message.topic), payload: message.payload, isRetained: message.isRetained)
        heard.expiry = message.expiry
        emit(.message(heard))
      case .oversizeMessage(let topic, let size): emit(.oversize(Topic(topic), size: size))
      case .connected:
        plan.connector.context.trace?("logged in")
        advance(to: .subscribing)
        goOn()
      case .subscribed(let id, let refused):
        guard let filters = subscriptions.noteAnswer(id: id) else { continue }
        for position in refused where position < filters.count {
          let reason = client?.refusalReason(id: id, position: position)
          emit(.refused(Topic(filters[position]), cause: reason.map(Self.cause)))
        }
        lastProgress = Clock.uptime
        goOn()
      case .unsubscribed(let id):
        if let delivery = deliveries.removeValue(forKey: id) {
          delivery.limit.cancel()
          if deliveries.isEmpty { socket.limitDelivery(to: nil) }
          delivery.done(.delivered)
        }
        if let cutoff = probes[id] {
          probes = [:]
          subscriptions.retry(sentBefore: cutoff)
          roundTrips.retry(sentBefore: cutoff)
        }
        roundTrips.answer(id: id, after: subscriptions)
        sendTogether()
      case .ended(let error): end(error)
      }
    }
  }

  private func advance(to next: Stage) { (stage, lastProgress) = (next, Clock.uptime) }

  private func goOn() {
    sendTogether()
    guard stage == .subscribing, subscriptions.isAllAnswered else { return }
    advance(to: .up)
    settled.take()?(self, nil)
  }

  private func sendTogether() {
    if client == nil || subscriptions.isAllSent { send() } else { socket.coalescing(send) }
  }

  /// Sends the subscriptions that there is room for, and then the barriers that follow them.
  private func send() {
    guard let limits = client?.limits, stage >= .subscribing || manner == .pipelined else { return }
    var refusals: [LinkEvent] = []
    while var filters = subscriptions.takePacket(announcedSize: limits.packetSize) {
      if !limits.allowsWildcards {
        let hasWildcard = { (filter: String) in filter.contains { $0 == "+" || $0 == "#" } }
        refusals += filters.filter(hasWildcard).map {
          .refused(Topic($0), cause: "it takes no wildcards")
        }
        filters.removeAll(where: hasWildcard)
      }
      guard let first = filters.first, let client else { continue }
      plan.connector.context.trace?("subscribing to \(filters.joined(separator: ", ").escaped)")
      do {
        let isInbox = plan.role?.inboxFilters.contains(first) == true
        let id = try client.subscribe(filters, retainAsPublished: isInbox)
        subscriptions.noteSent(filters, id: id, at: Clock.uptime)
      } catch .packetTooLarge {
        refusals.append(.refused(Topic(first), cause: oversize("the topic")))
      } catch {
        // It stays unanswered, so that nothing takes the subscriptions for complete.
        subscriptions.noteSent(filters, id: 0, at: Clock.uptime)
        return endSoon(error)
      }
    }
    roundTrips.send(after: subscriptions, by: sendBarrier)
    for refusal in refusals {
      if report == nil { emit(refusal) } else { loop.soon { [self] in report?(refusal) } }
    }
  }

  private func sendBarrier() -> Int32? {
    do { return try client?.unsubscribe(plan.barrierFilter) } catch { endSoon(error) }
    return nil
  }

  private func publish(_ publication: Publication, isRetained: Bool) -> Bool {
    publish(
      MosquittoMessage(
        topic: publication.topic.name, payload: Array(publication.payload.text.utf8),
        isRetained: isRetained))
  }

  /// Returns false if it is too large for the broker, and so was not written.
  private func publish(_ message: MosquittoMessage) -> Bool {
    do { try client?.publish(message) } catch .packetTooLarge { return false } catch {
      endSoon(error)
    }
    return true
  }

  private func finishFirstTrip() {
    guard case .underWay(let waiting) = firstTrip else { return }
    firstTrip = .answered(at: Clock.uptime)
    for done in waiting { done() }
  }

  private func emit(_ event: LinkEvent) {
    if let report { report(event) } else { held.append(event) }
  }

  private func limit(_ timeout: Seconds) -> Cancellable {
    loop.after(timeout) { [self] in
      end(Failure(.unreachable, "lost \(url): no answer within \(timeout.durationText)"))
    }
  }

  private func oversize(_ what: String) -> String {
    "\(what) does not fit the broker's packets of \(client?.limits.packetSize ?? 0) bytes;"
      + " raise its max_packet_size"
  }

  private static func cause(fromReason reason: String) -> String {
    reason.lowercased() + (reason == "Not authorized" ? "; check its ACLs" : "")
  }

  /// A failed call ends the connection after the caller has returned.
  private func endSoon(_ error: MosquittoError) { loop.soon { [self] in end(error) } }

  private func end(_ error: MosquittoError) {
    guard let settled else {
      return end(error.failure(at: plan.broker, options: MosquittoOptions(), wasConnected: true))
    }
    close()
    settled(self, error)
  }

  private func end(_ failure: Failure) {
    let report = report
    close()
    report?(.down(failure))
  }
}
