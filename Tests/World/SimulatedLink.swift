import GarageConfig
import GarageCore
import GarageKeys
import GarageLinks
import GarageRuntime
import SystemKit
import TextKit

extension SimulatedProcess: LinkFactory {
  package func makeLink(_ link: LinkID, config: Config) throws(Failure) -> any Link {
    guard let endpoint = link.endpoint else { return SimulatedLink(of: self) }
    return try LinkContext(system, folder: ConfigFolder(home, home: home), trace: nil).makeLink(
      to: endpoint)
  }
}

/// One connection to the world's broker. Packets keep their order in each direction.
final class SimulatedLink: Link {
  private let process: SimulatedProcess
  private var session: SimulatedBroker.Session?
  private var report: ((LinkEvent) -> Void)?
  private var topics: [String] = []
  private var deliveries: [(Delivery) -> Void] = []

  private var broker: SimulatedBroker { process.world.broker }

  init(of process: SimulatedProcess) { self.process = process }

  func open(topics: [String], deadline: Seconds, report: @escaping (LinkEvent) -> Void) {
    (self.topics, self.report) = (topics, report)
    process.cleanUps.append { [weak self] in self?.hangUp() }
    process.world.after(broker.latency) { [self] in
      guard self.report != nil else { return }
      session = broker.connect { [self] topic, payload, isRetained in
        let message = Message(
          topic: Topic(topic), payload: Array(payload.utf8), isRetained: isRetained)
        toClient { self.report?(.message(message)) }
      } hangUp: { [self] in
        toClient { self.end("lost the broker") }
      }
      guard let session else { return toClient { self.end("cannot reach the broker") } }
      session.isLagging = { [process] in process.isLagging }
      toClient { self.report?(.up) }
      broker.subscribe(session, to: self.topics)
    }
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

  var retains: Bool { true }

  func renew(_ topics: [String]) { toBroker { [broker] in broker.subscribe($0, to: topics) } }

  func roundTrip(timeout: Seconds?, done: @escaping () -> Void) {
    let limit = timeout.map { process.after($0) { self.end("no answer in time") } }
    toBroker { [self] _ in
      toClient {
        limit?.cancel()
        done()
      }
    }
  }

  func request(_ publication: Publication) {
    toBroker { [broker] _ in broker.publish(publication.topic.name, publication.payload.text) }
  }

  func sendOnce(_ publication: Publication, done: @escaping (Delivery) -> Void) {
    deliveries.append(done)
    request(publication)
    roundTrip(timeout: DoorMachine.roundTripLimit) { self.deliveries.removeFirst()(.delivered) }
  }

  func close() {
    hangUp()
    while !deliveries.isEmpty { deliveries.removeFirst()(.uncertain) }
  }

  private func hangUp() {
    report = nil
    toBroker(broker.disconnect)
    session = nil
  }

  private func end(_ reason: String) {
    let report = report
    close()
    report?(.down(Failure(.unreachable, reason)))
  }

  private func toBroker(_ arrive: @escaping (SimulatedBroker.Session) -> Void) {
    guard let session else { return }
    process.world.after(broker.latency) { [broker] in
      if broker.sessions.contains(where: { $0 === session }) { arrive(session) }
    }
  }

  private func toClient(_ arrive: @escaping () -> Void) {
    process.world.after(broker.latency) { [self] in
      process.receive { if self.report != nil { arrive() } }
    }
  }
}
