import AdafruitIO
import GarageConfig
import GarageCore
import Platform
import SystemKit
import TextKit

/// A connection to Adafruit IO. It keeps a broker link to the account's own topics and inside the
/// service's limits, and passes the service's notices on.
final class AdafruitLink: Link {
  private let inner: BrokerLink
  private let username: String
  private let account: String
  private let connector: Connector
  private let allowances: AllowanceStore
  private var report: ((LinkEvent) -> Void)?
  private var isOpen = false
  private var subscribed: [String] = []
  /// What must wait for room in the allowance.
  private var unsubscribed: [String] = []
  private var requests: [Publication] = []
  private var timer: Cancellable?
  private var hasExplainedDelay = false

  init(
    to broker: Broker, as account: Account, within allowances: AllowanceStore,
    by connector: Connector
  ) {
    username = account.username ?? ""
    self.account = "\(broker.url.host) \(username)"
    self.connector = connector
    self.allowances = allowances
    let barrier = Feed.topic(key: "garagectl-barrier", username: username)
    // A second attempt, or a subscription after a refused login, would count towards a ban.
    var broker = broker
    broker.pipelines = false
    inner = BrokerLink(to: broker, as: account, barrierFilter: barrier, by: connector)
  }

  private var notices: [String] { Notice.topics(of: username) }
  private var isCommand: Bool { allowances.isCommand }

  func open(topics: [String], deadline: Seconds, report: @escaping (LinkEvent) -> Void) {
    self.report = report
    unsubscribed = topics.isEmpty ? [] : notices + topics
    timer = connector.loop.after(0) { [self] in connect(deadline: deadline) }
  }

  func listen(to topics: [String], renewing: Set<String>) {
    // Nothing is retained there, so there is nothing to renew.
    let wanted = notices + topics
    subscribed.removeAll { !wanted.contains($0) }
    unsubscribed = wanted.filter { !subscribed.contains($0) }
    if isOpen { catchUp() }
  }

  func roundTrip(timeout: Seconds?, done: @escaping () -> Void) {
    inner.roundTrip(timeout: timeout, done: done)
  }

  func request(_ publication: Publication) {
    guard Feed.isTopic(publication.topic.name, of: username), !requests.contains(publication) else {
      return
    }
    requests.append(publication)
    catchUp()
  }

  func sendOnce(_ publication: Publication, done: @escaping (Delivery) -> Void) {
    guard Feed.isTopic(publication.topic.name, of: username) else {
      return done(.notSent("Adafruit IO has no topic \(publication.topic.name.quoted)"))
    }
    let delay = withAllowance { $0.reserve([.publication: 1], isCommand: true, now: $1) }
    guard delay == 0 else { return done(.notSent(Self.holdingBack(for: delay))) }
    inner.sendOnce(publication, done: done)
  }

  func close() {
    (report, isOpen) = (nil, false)
    timer?.cancel()
    inner.close()
  }

  /// A connection is worth making only with room for its subscriptions.
  private func connect(deadline: Seconds) {
    let refused = dropRefusedTopics()
    let first = Array(unsubscribed.prefix(Allowance.Use.subscription.limit(isCommand: isCommand)))
    let delay = withAllowance {
      $0.reserve([.connection: 1, .subscription: first.count], isCommand: isCommand, now: $1)
    }
    guard delay == 0 else {
      let message = Self.holdingBack(for: delay)
      guard Clock.uptime + delay + 1 < deadline else {
        let advice = "to ask often, keep `garagectl watch` running"
        return report?(.down(Failure(.unreachable, "\(message); \(advice)"))) ?? ()
      }
      connector.context.trace?(message)
      unsubscribed += refused
      timer = connector.loop.after(delay) { [self] in connect(deadline: deadline) }
      return
    }
    (subscribed, isOpen) = (first, true)
    unsubscribed.removeFirst(first.count)
    inner.open(topics: first, deadline: deadline) { [self] in handle($0) }
    refused.forEach(reportRefusal)
  }

  /// Subscribes and asks as far as the allowance goes, and comes back for the rest.
  private func catchUp() {
    timer?.cancel()
    dropRefusedTopics().forEach(reportRefusal)
    let (topics, asked, delay) = withAllowance { allowance, now in
      // The service would answer for a feed only on its subscription.
      requests.removeAll { allowance.wasRefused(String($0.topic.name.dropLast(4)), now: now) }
      let topics = allowance.take(
        .subscription, count: unsubscribed.count, isCommand: isCommand, now: now)
      let isListening = topics == unsubscribed.count
      let asked = allowance.take(
        .publication, count: isListening ? requests.count : 0, isCommand: isCommand, now: now)
      let next: Allowance.Use = isListening ? .publication : .subscription
      return (topics, asked, allowance.delay(before: next, isCommand: isCommand, now: now))
    }
    subscribed += unsubscribed.prefix(topics)
    unsubscribed.removeFirst(topics)
    inner.listen(to: subscribed, renewing: [])
    requests.prefix(asked).forEach(inner.request)
    requests.removeFirst(asked)
    guard !unsubscribed.isEmpty || !requests.isEmpty else {
      hasExplainedDelay = false
      return
    }
    timer = connector.loop.after(max(delay, 0.1)) { [self] in catchUp() }
    guard !hasExplainedDelay else { return }
    hasExplainedDelay = true
    connector.loop.soon { [self] in report?(.warning("some feeds: " + Self.holdingBack(for: delay)))
    }
  }

  private func handle(_ event: LinkEvent) {
    switch event {
    case .message(let message) where notices.contains(message.topic.name):
      let notice = Notice(payload: message.payload)
      withAllowance { $0.heed(notice, now: $1) }
      report?(.warning(notice.message))
    case .refused(let topic, _):
      withAllowance { $0.noteRefusal(of: topic.name, now: $1) }
      reportRefusal(topic.name)
    case .up:
      if !unsubscribed.isEmpty { catchUp() }
      report?(event)
    default: report?(event)
    }
  }

  /// Each of these would count towards a ban.
  private func dropRefusedTopics() -> [String] {
    guard !unsubscribed.isEmpty else { return [] }
    let refused = withAllowance { allowance, now in
      unsubscribed.filter {
        allowance.wasRefused($0, now: now)
          || !(notices.contains($0) || Feed.isTopic($0, of: username))
      }
    }
    unsubscribed.removeAll(where: refused.contains)
    return refused
  }

  private func reportRefusal(_ topic: String) {
    if !notices.contains(topic) { report?(.refused(Topic(topic))) }
  }

  private func withAllowance<Value>(_ use: (inout Allowance, _ now: Seconds) -> Value) -> Value {
    allowances.update(account: account) { use(&$0, Clock.uptime) }
  }

  private static func holdingBack(for delay: Seconds) -> String {
    "holding back for \(delay.rounded(.up).durationText) to stay inside Adafruit IO's limits"
  }
}
