import TextKit

/// An MQTT broker at QoS 0.
package final class SimulatedBroker {
  /// One client, as the broker sees it.
  package final class Session {
    package fileprivate(set) var topics: Set<String> = [] {
      didSet { wildcards = topics.filter(SimulatedBroker.hasWildcard) }
    }
    private var wildcards: Set<String> = []
    /// Whether the broker drops its messages, as for a client that lags. The link stays.
    package var isLagging: () -> Bool = { false }
    /// The filters under which a live message keeps its retain flag.
    package var retainsAsPublished: [String] = []
    private var queueFilled = -Seconds.infinity
    fileprivate let deliver: (_ topic: String, _ payload: String, _ isRetained: Bool) -> Void
    fileprivate let hangUp: () -> Void

    fileprivate init(
      deliver: @escaping (String, String, Bool) -> Void, hangUp: @escaping () -> Void
    ) {
      self.deliver = deliver
      self.hangUp = hangUp
    }

    fileprivate func send(_ topic: String, _ payload: String, isRetained: Bool, at now: Seconds) {
      guard isLagging() else { return deliver(topic, payload, isRetained) }
      // A message is dropped because the client's queue is full, and the client then reads that.
      guard now >= queueFilled + 0.5 else { return }
      queueFilled = now
      for _ in 0..<SimulatedBroker.queueLength { deliver("house/meter", "230", false) }
    }

    fileprivate func wants(_ topic: String) -> Bool {
      topics.contains(topic) || wildcards.contains { SimulatedBroker.matches(topic, filter: $0) }
    }
  }

  /// How it treats a client that wants the lease.
  package enum LeaseSupport: CaseIterable {
    case full, noVersion5, noRetain
    /// Its ACL refuses the subscription, drops the records, or hangs up on them.
    case refusesTopics, dropsRecords, hangsUp
  }

  /// A fifth of Mosquitto's `max_queued_messages`.
  private static let queueLength = 200

  package private(set) var isRunning: Bool = true
  package private(set) var sessions: [Session] = []
  package var retained: [String: String] = [:]
  /// How long a packet takes, one way.
  package var latency: Seconds = 0.002
  /// Some brokers send retained messages this much later, after the answer to a round trip.
  package var retainedDelay: Seconds?
  /// With a `retainedDelay`, the time from one subscription's retained messages to the next one's.
  package var retainedSpacing: Seconds = 0
  package var leaseSupport: LeaseSupport = .full
  /// Its clock less the world's. Like Mosquitto, it counts expiries in whole seconds of that.
  package var clockOffset: Seconds = 0
  private var expiries: [String: Seconds] = [:]
  private unowned let world: World

  init(in world: World) { self.world = world }

  /// Nil while the broker is down.
  package func connect(
    deliver: @escaping (_ topic: String, _ payload: String, _ isRetained: Bool) -> Void,
    hangUp: @escaping () -> Void = {}
  ) -> Session? {
    guard isRunning else { return nil }
    sessions.append(Session(deliver: deliver, hangUp: hangUp))
    return sessions.last
  }

  package func disconnect(_ session: Session) {
    guard let index = sessions.firstIndex(where: { $0 === session }) else { return }
    sessions.remove(at: index).hangUp()
  }

  /// Subscribing again sends what is retained again.
  package func subscribe(_ session: Session, to topics: [String]) {
    session.topics.formUnion(topics)
    guard let retainedDelay else { return sendRetained(on: topics, to: session) }
    for (place, topic) in topics.enumerated() {
      world.after(retainedDelay + Seconds(place) * retainedSpacing) { [self] in
        if sessions.contains(where: { $0 === session }) { sendRetained(on: [topic], to: session) }
      }
    }
  }

  private func sendRetained(on filters: [String], to session: Session) {
    for filter in filters {
      let topics =
        Self.hasWildcard(filter)
        ? retained.keys.filter { Self.matches($0, filter: filter) }.sorted() : [filter]
      for topic in topics {
        guard let payload = retained[topic], expiry(of: topic) ?? 1 > 0 else { continue }
        session.send(topic, payload, isRetained: true, at: world.now)
      }
    }
  }

  package func unsubscribe(_ session: Session, from topics: Set<String>) {
    session.topics.subtract(topics)
  }

  /// How many more seconds it keeps what is retained on `topic`; nil for ever.
  package func expiry(of topic: String) -> Int? {
    expiries[topic].map { Int($0 - (world.now + clockOffset).rounded(.down)) }
  }

  /// The topics of the lease on which something is retained.
  package var records: [String] {
    retained.keys.filter { $0.hasPrefix("garagectl/") && expiry(of: $0) ?? 1 > 0 }.sorted()
  }

  package func publish(_ topic: String, _ payload: String, retain: Bool = false, expiry: Int? = nil)
  {
    guard isRunning else { return }
    expiries[topic] = expiry.map { (world.now + clockOffset).rounded(.down) + Seconds($0) }
    if retain { retained[topic] = payload.isEmpty ? nil : payload }
    for session in sessions where session.wants(topic) {
      let keepsFlag = session.retainsAsPublished.contains { Self.matches(topic, filter: $0) }
      session.send(topic, payload, isRetained: retain && keepsFlag, at: world.now)
    }
  }

  package func stop() {
    isRunning = false
    sessions.forEach(disconnect)
  }

  package func start() { isRunning = true }

  /// Cuts every link, and comes back at once with `store`: an earlier `retained`, or none.
  package func restart(with store: [String: String] = [:]) {
    stop()
    retained = store
    start()
  }

  private static func hasWildcard(_ filter: String) -> Bool {
    filter.utf8.contains { $0 == UInt8(ascii: "+") || $0 == UInt8(ascii: "#") }
  }

  private static func matches(_ topic: String, filter: String) -> Bool {
    var levels = topic.split(separator: "/", omittingEmptySubsequences: false)[...]
    for wanted in filter.split(separator: "/", omittingEmptySubsequences: false) {
      if wanted == "#" { return true }
      guard let level = levels.popFirst(), wanted == "+" || wanted == level else { return false }
    }
    return levels.isEmpty
  }
}
