import GarageCore
import SystemKit
import TextKit

/// A watcher's connection for one prefix. It takes the lead there unless another has it, keeps what
/// the broker retains true, and knows how old a command can be.
///
/// Of two that claim the prefix, the one whose record the broker passes on last leads. The other
/// stands by without a will, and takes over when its question on that topic gets no answer, unless
/// it is barred.
package final class HubClient {
  package enum Report {
    /// It leads, and all must be shown anew. These topics may be left over from other watchers.
    case due(leftovers: [String])
    /// With the longest that it can have been on its way.
    case command(Message, age: Seconds)
    /// A command that the hub sent now would not come in time.
    case outOfTouch
    case standingBy(for: PublisherRecord)
    case trouble(String)
  }

  private enum Phase {
    case away, looking, claiming, leading, asking, standingBy
  }

  private enum Aim {
    case lead, takeOver, standBy
  }

  private static let beatInterval: Seconds = 0.5
  /// With the time before it, a beat that takes longer could hide a wait of over 2 s.
  private static let slowestBeat: Seconds = 1
  /// How long a record may take to come, as an echo or as an answer.
  private static let patience: Seconds = 2

  /// Only its prefix must stay the same.
  package var hub: Hub {
    didSet { if hub.announces != oldValue.announces { client?.listen(to: filters, renewing: []) } }
  }
  package var report: (Report) -> Void = { _ in }
  /// Whether we may not take the place of the watcher that wrote a record.
  package var isBarred: (PublisherRecord) -> Bool = { _ in false }
  package var record: PublisherRecord
  private let predecessor: String?
  private let scheduler: any Scheduler
  private let makeClient: (BrokerClientRole) throws(Failure) -> any BrokerClient
  private var client: (any BrokerClient)?
  private var phase = Phase.away
  private var failures = 0
  /// The last record that was not our own claim.
  private var former: PublisherRecord?
  /// Who has the prefix, if we do not. It outlasts a connection, since a broker may lose the record.
  private var holder: PublisherRecord?
  /// The commands that the broker retains. A new connection does not answer them again.
  private var stored: [String: (message: Message, isTold: Bool)] = [:]
  private var isOnline = false
  private var shown: [String: String] = [:]
  /// The topics whose last message was not what we show there.
  private var spoiled: Set<String> = []
  private var lastRepair = -Seconds.infinity
  /// The uptime at which the last answered round trip began. The broker keeps its order, so all that
  /// we read after the answer reached it later than this.
  private var horizon: Seconds? {
    didSet {
      lapse = horizon.map {
        scheduler.at($0 + Admission.longestWait) { [self] in report(.outOfTouch) }
      }
    }
  }
  @AutoCancel private var timer: Cancellable?
  @AutoCancel private var repair: Cancellable?
  @AutoCancel private var lapse: Cancellable?

  /// `predecessor` is the id of this config's last leader, which need not be asked.
  package init(
    _ hub: Hub, as record: PublisherRecord, after predecessor: String?,
    on scheduler: any Scheduler,
    makeClient: @escaping (BrokerClientRole) throws(Failure) -> any BrokerClient
  ) {
    self.hub = hub
    self.record = record
    self.predecessor = predecessor
    self.scheduler = scheduler
    self.makeClient = makeClient
  }

  private var id: String { record.id }
  private var bar: PublisherRecord? { holder.flatMap { isBarred($0) ? $0 : nil } }
  package var isLeading: Bool { phase == .leading }
  /// None overlap, or a command could come twice.
  private var filters: [String] {
    ["\(hub.prefix)/+"] + filters(for: [.state, .availability, .hold, .set, .setHold])
      + (hub.announces ? [Hub.birthTopic] : [])
  }

  private func filters(for parts: [Hub.Part]) -> [String] {
    parts.map { "\(hub.prefix)/+/\($0.rawValue)" }
  }

  package func start() { connect(to: .lead) }

  /// Retains those that have changed.
  package func show(_ messages: [Hub.Retained]) {
    for (topic, payload) in messages where isLeading && shown[topic] != payload {
      shown[topic] = payload
      client?.retain(Array(payload.utf8), on: topic, expiry: nil)
    }
  }

  /// Withdraws `old`, shows every door, and only then says `online`. `done` runs once the broker has
  /// all that.
  package func show(
    all messages: [Hub.Retained], inPlaceOf old: [String], done: @escaping () -> Void
  ) {
    guard isLeading else { return }
    let kept = Set(hub.retainedTopics)
    shown = shown.filter { kept.contains($0.key) }
    for topic in old { client?.retain([], on: topic, expiry: nil) }
    show(messages + [claim(), (hub.statusTopic, "online")])
    client?.roundTrip(timeout: nil) { [self] in
      failures = 0
      done()
    }
    if timer == nil { beat() }
  }

  package func send(_ result: Publication) { if isLeading { client?.request(result) } }

  /// A goodbye would cancel the will, so it says `offline` itself.
  package func close(done: @escaping () -> Void) {
    guard isLeading else {
      leave()
      return done()
    }
    let states = hub.doors.flatMap {
      [(hub.topic(.availability, of: $0), "offline"), (hub.topic(.state, of: $0), "unknown")]
    }
    show([(hub.statusTopic, "offline")] + states)
    let client = client.take()
    leave()
    let limit = scheduler.after(1) {
      client?.abandon()
      done()
    }
    client?.roundTrip(timeout: nil) {
      limit.cancel()
      client?.close()
      done()
    }
  }

  /// Writes nothing more, since another watcher may lead by now. The broker sends the will.
  package func abandon() {
    if isLeading { client.take()?.abandon() }
    leave()
  }

  private func leave() {
    client.take()?.close()
    (timer, repair, horizon) = (nil, nil, nil)
    (phase, shown, spoiled, former, isOnline) = (.away, [:], [], nil, false)
    report(.outOfTouch)
  }

  private func connect(to aim: Aim, triesVersion5: Bool = true) {
    leave()
    let will = Publication("offline", to: Topic(hub.statusTopic))
    let role: BrokerClientRole =
      triesVersion5
      ? .inbox(filters(for: [.set, .setHold]), will: will) : .will(will, isRetained: true)
    var isRejected = false
    do {
      client = try makeClient(aim == .standBy ? .plain : role)
    } catch {
      return fail(error.message, aim)
    }
    phase = .looking
    client?.open(topics: filters, deadline: scheduler.uptime + MonitorMachine.connectTimeout) {
      [self] event in
      guard phase != .away else { return }
      switch event {
      case .up where client?.retains == false: fail("the broker keeps no retained messages", aim)
      case .up: client?.catchUp { [self] in begin(aim) }
      case .message(let message): hear(message)
      case .refused(let topic, _) where topic.name != Hub.birthTopic: fail(aclAdvice, aim)
      case .rejected: isRejected = true
      case .down where isRejected && triesVersion5 && aim != .standBy:
        connect(to: aim, triesVersion5: false)
      // Some brokers hang up on a message that they deny.
      case .down where phase == .claiming || (isLeading && failures > 0): fail(aclAdvice, aim)
      case .down(let failure): fail(failure.message, aim)
      default: break
      }
    }
  }

  private var aclAdvice: String {
    "the broker does not take all its topics; its ACL needs "
      + hub.aclLines.map { "`\($0)`" }.listed(conjunction: "and")
  }

  private func fail(_ reason: String, _ aim: Aim) {
    leave()
    failures += 1
    timer = scheduler.after(min(15, 0.125 * Seconds(1 << min(failures, 10)))) { [self] in
      connect(to: aim == .standBy ? .standBy : .lead)
    }
    // One failure is a broker's restart, of which the doors' own link tells.
    if failures > 1 { report(.trouble(reason)) }
  }

  private func begin(_ aim: Aim) {
    guard aim != .standBy else { return ask() }
    guard bar == nil else { return connect(to: .standBy) }
    if aim == .lead, isOnline, let former, ![id, predecessor].contains(former.id) {
      return connect(to: .standBy)
    }
    phase = .claiming
    (horizon, shown[hub.publisherTopic]) = (scheduler.uptime, claim().payload)
    client?.retain(Array(claim().payload.utf8), on: hub.publisherTopic, expiry: nil)
    unlessAnswered { [self] in fail(aclAdvice, .lead) }
  }

  private func claim() -> Hub.Retained {
    record.topics = hub.retainedTopics
    return (hub.publisherTopic, record.text)
  }

  private func ask() {
    phase = .asking
    client?.request(Publication("?", to: Topic(hub.publisherTopic)))
    unlessAnswered { [self] in
      if let bar { standBy(for: bar) } else { connect(to: .takeOver) }
    }
  }

  private func standBy(for other: PublisherRecord) {
    (phase, timer, failures) = (.standingBy, nil, 0)
    report(.standingBy(for: other))
    // No will tells when a bar ends.
    if bar != nil { timer = scheduler.every(.tick) { [self] in if bar == nil { ask() } } }
  }

  /// The round trip brings in an answer that came while we were held up.
  private func unlessAnswered(_ action: @escaping () -> Void) {
    timer = scheduler.after(Self.patience) { [self, phase] in
      client?.roundTrip(timeout: Self.patience) { [self] in if self.phase == phase { action() } }
    }
  }

  private func hear(_ message: Message) {
    let topic = message.topic.name
    if hub.inboxes[topic] != nil {
      if message.payload.isEmpty { stored[topic] = nil }
      if message.isRetained, isLeading || stored[topic]?.message.payload != message.payload {
        stored[topic] = (message, isTold: isLeading)
      }
      if isLeading, let horizon { report(.command(message, age: scheduler.uptime - horizon)) }
      return
    }
    if topic == hub.publisherTopic, let heard = PublisherRecord(message.payload) {
      hear(heard, isRetained: message.isRetained)
    }
    if topic == hub.publisherTopic, message.payload.isEmpty { holder = nil }
    let saysOnline = message.payload.elementsEqual("online".utf8)
    if topic == hub.statusTopic {
      isOnline = saysOnline
      if !isOnline, phase == .standingBy { ask() }
    }
    guard isLeading, !message.isRetained else { return }
    // A late will, a question and a former leader's last words all differ from what we show.
    if let ours = shown[topic], !message.payload.elementsEqual(ours.utf8) {
      spoil(topic)
    } else if topic == Hub.birthTopic, saysOnline {
      spoil(topic)
    } else if topic != Hub.birthTopic {
      spoiled.remove(topic)
    }
  }

  private func hear(_ heard: PublisherRecord, isRetained: Bool) {
    if isRetained || heard.id != id { former = heard }
    holder = heard.id == id ? nil : heard
    switch phase {
    // Some brokers send what they retain after the round trip.
    case .leading where isRetained: spoil(Hub.birthTopic)
    case _ where isRetained: break
    case .claiming where heard.id == id:
      (phase, timer) = (.leading, nil)
      reportDue()
      reportStored()
    case .leading where heard.id != id: connect(to: .standBy)
    case .asking where heard.id != id, .standingBy where heard.id != id: standBy(for: heard)
    default: break
    }
  }

  /// Waits a moment, as it may be our own earlier word. It repairs at most once a second.
  private func spoil(_ topic: String) {
    spoiled.insert(topic)
    guard repair?.isActive != true else { return }
    repair = scheduler.at(max(scheduler.uptime + 0.05, lastRepair + 1)) { [self] in
      guard !spoiled.isEmpty else { return }
      (shown, spoiled, lastRepair) = ([:], [], scheduler.uptime)
      reportDue()
    }
  }

  private func reportDue() {
    report(.due(leftovers: former.take()?.topics.filter(hub.owns) ?? []))
  }

  private func reportStored() {
    for (topic, entry) in stored.sorted(by: { $0.key < $1.key }) where isLeading && !entry.isTold {
      stored[topic]?.isTold = true
      report(.command(entry.message, age: .infinity))
    }
  }

  /// Keeps `horizon` recent, for as long as the hub may command.
  private func beat() {
    guard !hub.allowed.isEmpty else {
      timer = nil
      return
    }
    let asked = scheduler.uptime
    timer = Cancellable()
    client?.roundTrip(timeout: nil) { [self] in
      guard isLeading else { return }
      // A broker that was frozen reads its clients in any order, and needs a moment for all of them.
      if scheduler.uptime - asked <= Self.slowestBeat { horizon = asked }
      timer = scheduler.at(max(asked + Self.beatInterval, scheduler.uptime + 0.25), beat)
    }
  }
}
