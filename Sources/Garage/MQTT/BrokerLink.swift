import GarageConfig
import GarageCore
import Platform
import TextKit

/// A link to an MQTT broker: first a dialer, and then the connection that it has made.
package final class BrokerLink: BrokerClient {
  private let barrierFilter: String
  private let broker: Broker
  private let account: Account
  private let connector: Connector
  private let role: BrokerClientRole?
  private var dialer: BrokerDialer?
  private var connection: BrokerConnection?
  /// Calls that came while it was dialing.
  private var postponed: [(BrokerConnection) -> Void] = []

  /// Nobody should listen to `barrierFilter`: round trips unsubscribe from it.
  package init(
    to broker: Broker, as account: Account, barrierFilter: String = "garagectl/barrier",
    role: BrokerClientRole? = nil, by connector: Connector
  ) {
    self.role = role
    self.barrierFilter = barrierFilter
    self.broker = broker
    self.account = account
    self.connector = connector
  }

  package func open(topics: [String], deadline: Seconds, report: @escaping (LinkEvent) -> Void) {
    let plan = BrokerConnection.Plan(
      broker: broker, barrierFilter: barrierFilter, connector: connector, topics: topics,
      role: role)
    dialer = BrokerDialer(plan, as: account, deadline: deadline) { [self] outcome in
      let (calls, rejection) = (postponed, dialer?.rejection)
      (dialer, postponed) = (nil, [])
      switch outcome {
      case .failure(let failure):
        if let rejection, role != nil { report(.rejected(rejection)) }
        report(.down(failure))
      case .success(let made):
        connection = made
        for call in calls { call(made) }
        made.start(report: report)
      }
    }
  }

  package func retain(_ payload: [UInt8], on topic: String, expiry: Int?) {
    connection?.retain(payload, on: topic, expiry: expiry)
  }

  package var retains: Bool { connection?.retains ?? true }

  package func listen(to topics: [String], renewing: Set<String>) {
    onceUp { $0.listen(to: topics, renewing: renewing) }
  }

  package func renew(_ topics: [String]) { onceUp { $0.renew(topics) } }

  package func catchUp(done: @escaping () -> Void) { connection?.catchUp(done: done) }

  package func roundTrip(timeout: Seconds?, done: @escaping () -> Void) {
    connection?.roundTrip(timeout: timeout, done: done)
  }

  package func request(_ publication: Publication) { connection?.request(publication) }

  package func sendOnce(_ publication: Publication, done: @escaping (Delivery) -> Void) {
    sendOnce(publication, isRetained: false, done: done)
  }

  /// The only retained message that we ever send to a device. Those who listen get it as an empty one.
  package func clearRetained(on topic: Topic, done: @escaping (Delivery) -> Void) {
    sendOnce(Publication("", to: topic), isRetained: true, done: done)
  }

  package func abandon() {
    connection.take()?.close(withGoodbye: false)
    close()
  }

  package func close() {
    dialer.take()?.cancel()
    postponed = []
    connection.take()?.close()
  }

  private func sendOnce(
    _ publication: Publication, isRetained: Bool, done: @escaping (Delivery) -> Void
  ) {
    guard let connection else { return done(.notSent("the link to \(broker.url) is not ready")) }
    connection.sendOnce(publication, isRetained: isRetained, done: done)
  }

  private func onceUp(_ call: @escaping (BrokerConnection) -> Void) {
    if let connection { call(connection) } else if dialer != nil { postponed.append(call) }
  }
}
