import TextKit

/// An MQTT broker at QoS 0, with exact topics.
package final class SimulatedBroker {
  /// One client, as the broker sees it.
  package final class Session {
    package fileprivate(set) var topics: Set<String> = []
    fileprivate let deliver: (_ topic: String, _ payload: String, _ isRetained: Bool) -> Void
    fileprivate let hangUp: () -> Void

    fileprivate init(
      deliver: @escaping (String, String, Bool) -> Void, hangUp: @escaping () -> Void
    ) {
      self.deliver = deliver
      self.hangUp = hangUp
    }
  }

  package private(set) var isRunning: Bool = true
  package private(set) var sessions: [Session] = []
  package var retained: [String: String] = [:]
  /// How long a packet takes, one way.
  package var latency: Seconds = 0.002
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
    for topic in topics {
      if let payload = retained[topic] { session.deliver(topic, payload, true) }
    }
  }

  package func unsubscribe(_ session: Session, from topics: Set<String>) {
    session.topics.subtract(topics)
  }

  package func publish(_ topic: String, _ payload: String, retain: Bool = false) {
    guard isRunning else { return }
    if retain { retained[topic] = payload.isEmpty ? nil : payload }
    for session in sessions where session.topics.contains(topic) {
      session.deliver(topic, payload, false)
    }
  }

  package func stop() {
    isRunning = false
    sessions.forEach(disconnect)
  }

  package func start() { isRunning = true }
}
