import GarageConfig
import GarageCore
import Mosquitto
import Platform
import SystemKit
import TextKit

/// One connection to an MQTT broker.
package final class BrokerLink: Link {
  /// Mosquitto drops what it has queued for a client past 1,000 messages, and two batches'
  /// retained messages may be on their way at once.
  private static let batchSize = 400
  /// How long the kernel may keep trying to deliver a command.
  private static let deliveryTimeout: Seconds = 2

  /// Unsubscribing from what nobody listens to is a round trip that changes nothing.
  private let barrierFilter: String
  private let broker: Broker
  private let account: Account
  private let connector: Connector
  private var report: ((LinkEvent) -> Void)?
  private var dialer: BrokerDialer?
  private var client: MosquittoClient?
  private var registrations: [Cancellable] = []
  private var isUp = false

  private var topics: Set<String> = []
  private var unsent: ArraySlice<String> = []
  private var batch: (id: Int32, topics: [String])?
  private var afterSubscribing: [() -> Void] = []
  private var setUpLimit: Cancellable?
  private var barriers: [Int32: (limit: Cancellable?, done: () -> Void)] = [:]
  private var deliveries: [Int: (Delivery) -> Void] = [:]
  private var sendCount = 0

  package init(
    to broker: Broker, as account: Account, barrierFilter: String = "garagectl/barrier",
    by connector: Connector
  ) {
    self.barrierFilter = barrierFilter
    self.broker = broker
    self.account = account
    self.connector = connector
  }

  package func open(topics: [String], deadline: Seconds, report: @escaping (LinkEvent) -> Void) {
    self.report = report
    listen(to: topics, renewing: [])
    dialer = BrokerDialer(broker, as: account, by: connector, deadline: deadline) { [self] in
      switch $0 {
      case .failure(let failure): end(failure)
      case .success(let client): adopt(client, deadline: deadline)
      }
    }
  }

  package func listen(to wanted: [String], renewing: Set<String>) {
    let (known, waiting) = (topics, Set(unsent))
    topics = Set(wanted)
    unsent =
      wanted.filter { !known.contains($0) || waiting.contains($0) || renewing.contains($0) }[...]
    for topic in known.subtracting(topics) { attempt { try $0.unsubscribe(topic) } }
    subscribeNextBatch()
  }

  package var retains: Bool { true }

  package func renew(_ renewed: [String]) {
    unsent += renewed
    subscribeNextBatch()
  }

  package func roundTrip(timeout: Seconds?, done: @escaping () -> Void) {
    guard unsent.isEmpty else {
      return afterSubscribing.append { self.roundTrip(timeout: timeout, done: done) }
    }
    barrier(timeout: timeout) { [self] in
      let isStale = client.map { SocketOptions($0.descriptor).isLastAnswerStale } ?? false
      if isStale { roundTrip(timeout: timeout, done: done) } else { done() }
    }
  }

  private func barrier(timeout: Seconds?, done: @escaping () -> Void) {
    guard let id = attempt({ try $0.unsubscribe(barrierFilter) }) else { return }
    let limit = timeout.map { timeout in
      connector.loop.after(timeout) { [self] in
        end(Failure(.unreachable, "lost \(broker.url): no answer within \(timeout.durationText)"))
      }
    }
    barriers[id] = (limit, done)
  }

  package func request(_ publication: Publication) { publish(publication) }

  package func sendOnce(_ publication: Publication, done: @escaping (Delivery) -> Void) {
    sendOnce(publication, isRetained: false, done: done)
  }

  /// The only retained message that we ever send. Those who listen get it as an empty one.
  package func clearRetained(on topic: Topic, done: @escaping (Delivery) -> Void) {
    sendOnce(Publication("", to: topic), isRetained: true, done: done)
  }

  private func sendOnce(
    _ publication: Publication, isRetained: Bool, done: @escaping (Delivery) -> Void
  ) {
    // Behind unsent bytes, the library would queue it.
    guard isUp, let client, !client.wantsWrite else {
      return done(.notSent("the link to \(broker.url) is not ready"))
    }
    let socket = SocketOptions(client.descriptor)
    socket.limitDelivery(to: Self.deliveryTimeout)
    sendCount += 1
    let number = sendCount
    deliveries[number] = done
    publish(publication, isRetained: isRetained)
    barrier(timeout: DoorMachine.roundTripLimit) { [self] in
      deliveries[number] = nil
      if deliveries.isEmpty { socket.limitDelivery(to: nil) }
      done(.delivered)
    }
  }

  package func close() {
    report = nil
    dialer.take()?.cancel()
    for registration in registrations + barriers.values.compactMap(\.limit) {
      registration.cancel()
    }
    setUpLimit?.cancel()
    // A DISCONNECT packet would flush a command that is still waiting.
    if deliveries.isEmpty { client?.disconnect() }
    let undelivered = deliveries.values
    client = nil
    registrations = []
    (barriers, deliveries) = ([:], [:])
    isUp = false
    for done in undelivered { done(.uncertain) }
  }

  private func adopt(_ client: MosquittoClient, deadline: Seconds) {
    self.client = client
    connector.context.trace?("logged in")
    let socket = SocketOptions(client.descriptor)
    let interest = { [unowned client] () -> EventLoop.Readiness in
      socket.acknowledgeAtOnce()
      return client.wantsWrite ? [.readable, .writable] : .readable
    }
    registrations = [
      connector.loop.watch(client.descriptor, for: interest) { [self] readiness in
        handle(self.client?.process(isBroken: !readiness.isDisjoint(with: .broken)) ?? [])
      },
      connector.loop.every(.tick) { [self] in handle(self.client?.keepAlive() ?? []) },
    ]
    setUpLimit = connector.loop.at(deadline) { [self] in
      let message = "\(broker.url) took the login, but did not answer the subscription in time"
      end(Failure(.unreachable, message))
    }
    subscribeNextBatch()
  }

  private func subscribeNextBatch() {
    guard client != nil, batch == nil else { return }
    let next = Array(unsent.prefix(Self.batchSize))
    unsent = unsent.dropFirst(next.count)
    if !next.isEmpty {
      connector.context.trace?("subscribing to \(next.joined(separator: ", ").escaped)")
      batch = attempt { try $0.subscribe(next) }.map { ($0, next) }
      while unsent.isEmpty, !afterSubscribing.isEmpty { afterSubscribing.removeFirst()() }
    } else if !isUp {
      setUpLimit?.cancel()
      isUp = true
      report?(.up)
    }
  }

  private func handle(_ events: [MosquittoEvent]) {
    for event in events {
      switch event {
      case .message(let message):
        let topic = Topic(message.topic)
        report?(
          .message(Message(topic: topic, payload: message.payload, isRetained: message.isRetained)))
      case .oversizeMessage(let topic, let size): report?(.oversize(Topic(topic), size: size))
      case .subscribed(let id, let refused):
        guard let answered = batch, answered.id == id else { continue }
        batch = nil
        for index in refused where index < answered.topics.count {
          report?(.refused(Topic(answered.topics[index])))
        }
        subscribeNextBatch()
      case .unsubscribed(let id):
        let answered = barriers.removeValue(forKey: id)
        answered?.limit?.cancel()
        answered?.done()
      case .ended(let error): end(error)
      case .connected: continue
      }
    }
  }

  private func publish(_ publication: Publication, isRetained: Bool = false) {
    let message = MosquittoMessage(
      topic: publication.topic.name, payload: Array(publication.payload.text.utf8),
      isRetained: isRetained)
    attempt { try $0.publish(message) }
  }

  /// Calls the client. A failure ends the link after the caller has returned.
  @discardableResult
  private func attempt<Value>(_ call: (MosquittoClient) throws -> Value) -> Value? {
    guard let client else { return nil }
    do {
      return try call(client)
    } catch {
      connector.loop.soon { [self] in end(error as? MosquittoError ?? .closed) }
      return nil
    }
  }

  private func end(_ error: MosquittoError) {
    end(error.failure(at: broker, options: MosquittoOptions(), wasConnected: true))
  }

  private func end(_ failure: Failure) {
    let report = report
    close()
    report?(.down(failure))
  }
}
