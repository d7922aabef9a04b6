import GarageCore
import GarageMQTT
import GarageRuntime
import Platform
import SystemKit
import TextKit

/// Takes all that a broker retains on some filters. Its calls return when their work is done.
///
/// MQTT has no end of that list. Some brokers send it after a later answer, and Mosquitto silently
/// drops what does not fit its queue, answers included.
final class RetainedCollector {
  /// What one call of `collect` brought.
  private struct Round {
    var filters: [String] = []
    var count = 0
    var shortestTopic: String?
    var duration: Seconds = 0
  }

  /// A pause this long after a round trip ends the list.
  private static let quietTime: Seconds = 0.3
  /// The smallest queue that a Mosquitto has had by default.
  private static let smallestQueue = 100
  /// This many filters and one topic fit one SUBSCRIBE.
  private static let filtersPerCheck = 3

  /// Hears of a message that was too large to take.
  var tooLarge: (Topic) -> Void = { _ in }
  private let session: Session
  private let deadline: Seconds
  private let link: any Link
  private var hear: (Message) -> Void
  private var filters: [String]?
  private var isUp = false
  private var failure: Failure?
  private var round = Round()
  private var lastRetained: Seconds = 0

  init(in session: Session, deadline: Seconds, hear: @escaping (Message) -> Void) throws(Failure) {
    self.session = session
    self.deadline = deadline
    self.hear = hear
    link = try session.connector.makeLink(.broker, config: session.workspace.config)
  }

  func close() { link.close() }

  /// Listens to `wanted` from now on. `hasAll` spares the wait for late messages.
  func collect(_ wanted: [String], hasAll: () -> Bool = { false }) throws(Failure) {
    let (known, start) = (Set(filters ?? []), Clock.uptime)
    round = Round(filters: wanted.filter { !known.contains($0) })
    var firstTrip: ((@escaping () -> Void) -> Void)?
    if filters == nil {
      link.open(topics: wanted, deadline: deadline) { [self] in handle($0) }
      session.loop.run { isUp || failure != nil }
      firstTrip = link.catchUp
    } else {
      link.listen(to: wanted, renewing: [])
    }
    filters = wanted
    guard try awaitEnd(firstTrip: firstTrip, hasAll: hasAll) else {
      let url = session.workspace.config.name(of: .broker)
      throw Failure(
        .unreachable, "\(url) had not sent all that it retains in time; give a longer --timeout")
    }
    round.duration = max(0, lastRetained - start)
  }

  /// Whether the last `collect` surely got everything. This asks for it all again, and last in the
  /// same packet for a topic that is known to be retained: a full queue drops that too.
  /// It leaves `reserve` seconds before the deadline unused.
  func confirmNothingWasDropped(sparing reserve: Seconds) throws(Failure) -> Bool {
    let (last, hear, filters) = (round, hear, filters ?? [])
    guard last.count >= Self.smallestQueue, let marker = last.shortestTopic else { return true }
    // The devices' states are still to be read, which can take as long again.
    guard Clock.uptime + 2 * last.duration + Self.quietTime < deadline - reserve else {
      return false
    }
    var copies = 0
    self.hear = { message in
      if message.isRetained, message.topic.name == marker { copies += 1 }
      hear(message)
    }
    defer { self.hear = hear }
    // One copy for each group, and one for the filter that the marker came by.
    var expected = 1
    for start in stride(from: 0, to: last.filters.count, by: Self.filtersPerCheck) {
      let group = last.filters.dropFirst(start).prefix(Self.filtersPerCheck)
      link.listen(to: filters + [marker], renewing: Set(group + [marker]))
      expected += 1
      guard try awaitEnd(firstTrip: nil, hasAll: { copies >= expected }) else { return false }
    }
    return copies >= expected
  }

  func listen(for duration: Seconds) throws(Failure) {
    try wait(until: Clock.uptime + duration) { false }
  }

  /// Waits for a round trip, and then for a pause. Returns false if the deadline comes first.
  private func awaitEnd(firstTrip: ((@escaping () -> Void) -> Void)?, hasAll: () -> Bool)
    throws(Failure) -> Bool
  {
    var answered: Seconds?
    let done = { answered = answered ?? Clock.uptime }
    if let firstTrip { firstTrip(done) } else { link.roundTrip(timeout: nil, done: done) }
    var asked = Clock.uptime
    while true {
      let (wasAnswered, end) = (answered != nil, max(answered ?? asked, lastRetained))
      try wait(until: min(end + Self.quietTime, deadline)) {
        answered != nil && (!wasAnswered || hasAll())
      }
      let isQuiet = Clock.uptime >= max(answered ?? asked, lastRetained) + Self.quietTime
      if answered != nil, isQuiet || hasAll() { return true }
      // A short deadline cuts the pause short, unless messages are still coming.
      guard Clock.uptime < deadline else { return answered ?? -.infinity >= lastRetained }
      guard isQuiet else { continue }
      // The answer may have been dropped with the rest.
      asked = Clock.uptime
      link.roundTrip(timeout: nil, done: done)
    }
  }

  private func wait(until end: Seconds, orSooner isDone: () -> Bool) throws(Failure) {
    var isOver = false
    let timer = session.loop.at(end) { isOver = true }
    defer { timer.cancel() }
    session.loop.run { isOver || failure != nil || isDone() }
    if let failure { throw failure }
  }

  private func handle(_ event: LinkEvent) {
    let diagnostics = session.workspace.diagnostics
    switch event {
    case .up: isUp = true
    case .down(let reason): failure = reason
    case .message(let message):
      diagnostics.trace?("got \(message.quotedPayload) on \(message.topic.name.escaped)")
      hear(message)
      guard message.isRetained else { return }
      lastRetained = Clock.uptime
      round.count += 1
      if message.topic.name.utf8.count < round.shortestTopic?.utf8.count ?? .max {
        round.shortestTopic = message.topic.name
      }
    case .oversize(let topic, _): tooLarge(topic)
    case .refused(let topic, let cause): diagnostics.warn(topic.refusal(cause: cause))
    case .warning(let text): diagnostics.warn(text)
    case .rejected, .identified: break
    }
  }
}
