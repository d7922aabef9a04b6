import GarageConfig
import GarageCore
import GarageKeys
import GarageLinks
import GarageRuntime
import SystemKit
import TextKit

extension SimulatedProcess: LinkFactory {
  package func makeLink(_ link: LinkID, config: Config) throws(Failure) -> any Link {
    guard let endpoint = link.endpoint else {
      return SimulatedLink(of: self, retains: config.broker?.service != .adafruit)
    }
    return try LinkContext(system, folder: ConfigFolder(home, home: home), trace: nil).makeLink(
      to: endpoint)
  }

  package func makeClient(for role: BrokerClientRole, config: Config) throws(Failure)
    -> any BrokerClient
  {
    guard config.broker?.service == nil else { throw Failure(.usage, "it takes no second client") }
    return SimulatedLink(of: self, retains: true, role: role)
  }
}

/// Follows a process's traffic with the broker, and decides how long each packet takes.
package protocol Wiretap: AnyObject {
  /// For a packet that sets off now.
  func delay() -> Seconds
  /// The broker has taken a connection, or lost it.
  func connected(_ session: SimulatedBroker.Session?)
  /// The broker has taken a connection for the lease, or for a last will.
  func connectedAside(_ session: SimulatedBroker.Session)
  /// Returns what to run when the broker has the message, before it passes that on.
  func processSends(_ topic: String, _ payload: String) -> () -> Void
  /// Returns what to run when the process reads the message. Nil is the answer to a round trip.
  func brokerSends(_ message: (topic: String, payload: String, isRetained: Bool)?) -> () -> Void
}

/// One connection to the world's broker. Packets keep their order in each direction.
final class SimulatedLink: BrokerClient {
  private let process: SimulatedProcess
  private var session: SimulatedBroker.Session?
  private var report: ((LinkEvent) -> Void)?
  private var topics: [String] = []
  private var deliveries: [(Delivery) -> Void] = []

  /// When the last packet in each direction arrives.
  private var arrivals: (atBroker: Seconds, atClient: Seconds) = (0, 0)
  private var setUpLimit: Cancellable?
  private let serviceRetains: Bool
  private let role: BrokerClientRole?
  private var will: Publication?
  /// The topic of our claim, until that is sent or withdrawn.
  private var claim: LeaseTopic?

  private var broker: SimulatedBroker { process.world.broker }

  init(of process: SimulatedProcess, retains: Bool, role: BrokerClientRole? = nil) {
    self.process = process
    self.role = role
    will = role?.lastWill?.message
    serviceRetains = retains
  }

  var retains: Bool { serviceRetains && !(isLeased && broker.leaseSupport == .noRetain) }

  private var isLeased: Bool { role == .records }
  /// It follows what a process knows of its doors, which comes over their link alone.
  private var doorTap: (any Wiretap)? { role == nil ? process.wiretap : nil }

  func retain(_ payload: [UInt8], on name: String, expiry: Int?) {
    let text = String(decoding: payload, as: UTF8.self)
    guard let topic = LeaseTopic(name: name) else {
      return send(text, to: name, retain: true)
    }
    let isClaim = topic.kind == .lease && text.hasPrefix(#"{"sent":false"#)
    let expiry = expiry.map {
      process.machine.flaw == .noWindow && isClaim ? $0 - LeaseFlaw.extraWindow : $0
    }
    if isClaim || claim == topic { claim = isClaim ? topic : nil }
    if process.machine.flaw == .noSecondLook, claim == topic {
      let echo = Message(topic: Topic(topic.name), payload: payload, isRetained: true)
      process.soon { self.report?(.message(echo)) }
    }
    let arrived = process.wiretap?.processSends(topic.name, text)
    toBroker { [broker] session in
      arrived?()
      switch broker.leaseSupport {
      case .full: broker.publish(topic.name, text, retain: true, expiry: expiry)
      case .dropsRecords, .refusesTopics: break
      case .hangsUp, .noRetain, .noVersion5: broker.disconnect(session)
      }
    }
  }

  private func isHidden(_ message: Message) -> Bool {
    guard process.machine.flaw == .lowestWins, let claim,
      let other = LeaseTopic(name: message.topic.name)
    else { return false }
    return other.id > claim.id && message.payload.starts(with: #"{"sent":false"#.utf8)
  }

  func open(topics: [String], deadline: Seconds, report: @escaping (LinkEvent) -> Void) {
    (self.topics, self.report) = (topics, report)
    process.cleanUps.append { [weak self] in self?.hangUp() }
    setUpLimit = process.at(deadline) { self.end("no answer in time") }
    process.world.at(arrival(after: &arrivals.atBroker), connect)
  }

  private func connect() {
    guard report != nil else { return }
    session = broker.connect { [self] topic, payload, isRetained in
      let read = doorTap?.brokerSends((topic, payload, isRetained))
      var message = Message(
        topic: Topic(topic), payload: Array(payload.utf8), isRetained: isRetained)
      if isLeased { message.expiry = broker.expiry(of: topic) }
      toClient {
        read?()
        if !self.isHidden(message) { self.report?(.message(message)) }
      }
    } hangUp: { [self] in
      if let will = will.take() {
        broker.publish(
          will.topic.name, will.payload.text, retain: role?.lastWill?.isRetained == true)
      }
      if report != nil { doorTap?.connected(nil) }
      toClient { self.end("lost the broker") }
    }
    guard let session else { return toClient { self.end("cannot reach the broker") } }
    doorTap?.connected(session)
    if role != nil { process.wiretap?.connectedAside(session) }
    session.retainsAsPublished = role?.inboxFilters ?? []
    session.isLagging = { [process] in process.isLagging }
    let filters = topics.filter { LeaseTopic(name: $0) != nil }
    let refusals: [LinkEvent] =
      switch broker.leaseSupport {
      case .noVersion5 where isLeased || !session.retainsAsPublished.isEmpty:
        [.rejected(.version), .down(Failure(.unreachable, "3.1.1"))]
      case .refusesTopics: filters.map { .refused(Topic($0), cause: "not authorized") }
      default: []
      }
    // A broker takes no will from a client that it turns away.
    if case .rejected? = refusals.first { will = nil }
    toClient {
      self.setUpLimit.take()?.cancel()
      for event in refusals + [.up] { self.report?(event) }
    }
    broker.subscribe(session, to: topics.filter { refusals.isEmpty || !filters.contains($0) })
  }

  func listen(to wanted: [String], renewing: Set<String>) {
    let (gone, new) = (
      Set(topics).subtracting(wanted),
      wanted.filter { !topics.contains($0) || renewing.contains($0) }
    )
    topics = wanted
    toBroker { [broker] in
      broker.unsubscribe($0, from: gone)
      broker.subscribe($0, to: new)
    }
  }

  func renew(_ topics: [String]) { toBroker { [broker] in broker.subscribe($0, to: topics) } }

  func roundTrip(timeout: Seconds?, done: @escaping () -> Void) {
    if process.machine.flaw == .noSecondLook, claim != nil { return process.soon(done) }
    let limit = timeout.map { process.after($0) { self.end("no answer in time") } }
    toBroker { [self] _ in
      let read = doorTap?.brokerSends(nil)
      toClient {
        limit?.cancel()
        read?()
        done()
      }
    }
  }

  func request(_ publication: Publication) {
    send(publication.payload.text, to: publication.topic.name, retain: false)
  }

  private func send(_ payload: String, to topic: String, retain: Bool) {
    let arrived = process.wiretap?.processSends(topic, payload)
    toBroker { [broker] _ in
      arrived?()
      broker.publish(topic, payload, retain: retain)
    }
  }

  func sendOnce(_ publication: Publication, done: @escaping (Delivery) -> Void) {
    deliveries.append(done)
    request(publication)
    roundTrip(timeout: DoorMachine.roundTripLimit) { self.deliveries.removeFirst()(.delivered) }
  }

  func abandon() { end(withGoodbye: false) }

  func close() { end(withGoodbye: true) }

  private func end(withGoodbye: Bool) {
    if withGoodbye { toBroker { [self] _ in will = nil } }
    hangUp()
    while !deliveries.isEmpty { deliveries.removeFirst()(.uncertain) }
  }

  private func hangUp() {
    if report != nil, session != nil { doorTap?.connected(nil) }
    report = nil
    setUpLimit.take()?.cancel()
    toBroker(broker.disconnect)
    session = nil
  }

  private func end(_ reason: String) {
    let report = report
    end(withGoodbye: false)
    report?(.down(Failure(.unreachable, reason)))
  }

  private func toBroker(_ arrive: @escaping (SimulatedBroker.Session) -> Void) {
    guard let session else { return }
    process.world.at(arrival(after: &arrivals.atBroker)) { [broker] in
      if broker.sessions.contains(where: { $0 === session }) { arrive(session) }
    }
  }

  private func toClient(_ arrive: @escaping () -> Void) {
    process.world.at(arrival(after: &arrivals.atClient)) { [self] in
      process.receive { if self.report != nil { arrive() } }
    }
  }

  private func arrival(after last: inout Seconds) -> Seconds {
    last = max(last, process.world.now + (process.wiretap?.delay() ?? broker.latency))
    return last
  }
}
