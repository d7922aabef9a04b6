import TextKit

/// A broker drops messages for a client that lags, and keeps its link. So what we hold is compared
/// with what the broker retains: after a live message, before it is vouched for, and now and then.
extension MonitorMachine {
  var keepsChecking: Bool { purpose == .watch || purpose == .wait }

  /// Nil if there is nothing to look at. The caller renews the topics, and makes the round trip.
  package mutating func beginCheck(of names: [String], at now: Instant) -> Look? {
    beginLook(at: names.flatMap(house.topics(of:)), now: now)
  }

  package mutating func lookEnded(_ look: Look, at now: Instant) -> [Action] {
    let events = house.end(look, at: now)
    return events.isEmpty ? [] : [.emit(events)]
  }

  /// Shows the devices' retained states without waiting for more.
  package mutating func release(_ names: [String], at now: Instant) -> [Action] {
    let events = names.flatMap { house.release($0, at: now) }
    return events.isEmpty ? [] : [.emit(events)]
  }

  mutating func beginLook(at topics: [Topic], now: Instant) -> Look? {
    guard !topics.isEmpty, brokerRetains, let broker = self[.broker], broker.state == .up else {
      return nil
    }
    let allowed = topics.filter { $0.link == .broker && !broker.refusedTopics.contains($0) }
    return allowed.isEmpty ? nil : house.store.beginLook(at: allowed, now: now.uptime)
  }

  mutating func look(at topics: [Topic], now: Instant) -> [Action] {
    beginLook(at: topics, now: now).map { [.look($0, renewing: $0.topics.map(\.name))] } ?? []
  }

  mutating func dueChecks(at now: Instant) -> [Action] {
    guard keepsChecking, brokerRetains, self[.broker]?.caughtUp != nil else { return [] }
    var schedule = checks ?? CheckSchedule(at: now.uptime)
    let scope = schedule.due(backlog: house.store.conditions.backlog, at: now.uptime)
    checks = schedule
    // A device's own order comes first, so that a dropped `offline` is read before its state.
    var topics = scope == .none ? [] : house.topics { scope == .everything || $0.kind == .door }
    topics += house.readBacks(onlyOfDoors: false, at: now)
    let questions = scope == .everything ? requests(at: now) { $0.kind == .door } : []
    return look(at: topics, now: now) + questions
  }
}
