import GarageCore
import TextKit

/// One device, or the broker, with the rules about it.
struct AlertSubject {
  enum Watch {
    case change(ChangeWatch)
    case condition(ConditionWatch)
    case messages(MessageWatch)
  }

  /// A device that we have just asked for its state is answering, not changing.
  private static let replyWindow: Seconds = 5

  let name: String
  private(set) var status: DeviceStatus?
  private let rules: [AlertRule]
  private let keys: [String]
  private var watches: [Watch]
  private var gates: [Gate]
  private var flapping: FlapDetector
  private var isFlappingTold: Bool
  private var outage: String?
  /// For each rule that looks out for blindness, the places of the rules that it serves.
  private let served: [Int: [Int]]
  private let hasBrokerAlert: Bool
  /// For each alert that is due, what was last said to hold it back.
  private var holds: [Int: String] = [:]
  /// What has been held back since this was last emptied.
  var outcomes: [NoticeOutcome] = []

  init(rules given: [AlertRule], hasBrokerAlert: Bool, memory: AlertMemory, at now: Instant) {
    var (rules, served, places) = (given, [Int: [Int]](), [[String]: Int]())
    for (index, rule) in given.enumerated() {
      guard let lookout = rule.lookout else { continue }
      // Alerts that would say the same to the same people say it once.
      let key = [lookout.key] + lookout.notifiers
      let place = places[key] ?? rules.count
      if places.updateValue(place, forKey: key) == nil { rules.append(lookout) }
      served[place, default: []].append(index)
    }
    self.rules = rules
    self.served = served
    self.hasBrokerAlert = hasBrokerAlert
    name = rules.first?.device ?? ""
    var taken: Set<String> = []
    keys = rules.map { taken.insert($0.key).inserted ? $0.key : $0.twinKey }
    watches = rules.map { rule in
      if rule.pace == .perMessage { return .messages(MessageWatch()) }
      return rule.trigger == .change
        ? .change(ChangeWatch(known: memory.states[rule]))
        : .condition(ConditionWatch(incident: memory.incidents[rule], under: rule, at: now))
    }
    gates = rules.map { $0.isGated ? .pending : .open }
    flapping = FlapDetector(since: memory.flapping[name], at: now)
    isFlappingTold = flapping.since != nil
  }

  /// Takes a report of the device. With `isNews` false it is only where things stand.
  mutating func observe(_ report: Report, isNews: Bool, links: LinkTimes, at now: Instant) {
    let device = report.status.device
    status = report.status
    let isReply =
      device.request != nil
      && links.upSince(for: device)?.age(at: now) ?? 0 < Self.replyWindow
    let isLive = isNews && !isReply && report.isLive
    let value = report.status.state.value?.text
    for (index, rule) in rules.enumerated() {
      if case .messages(var watch) = watches[index], isLive, report.isEvent {
        watch.observe(report, under: rule, at: now)
        watches[index] = .messages(watch)
      }
      guard case .change(var watch) = watches[index] else { continue }
      if watch.known == nil, isLive { watch.known = report.previousValue }
      watch.observe(value, wait: max(rule.delay, report.status.grace), isNews: isLive, at: now)
      watches[index] = .change(watch)
    }
    let flapsAway = report.status.state == .offline && rules.contains { $0.trigger == .away }
    if value != nil || flapsAway, rules.contains(where: \.mindsFlapping) {
      flapping.observe(report.status.state.text, at: now)
    }
    judge(previous: report.previousValue, links: links, at: now)
  }

  mutating func judge(previous: String? = nil, links: LinkTimes, at now: Instant) {
    outage = links.down[.broker]?.reason
    // An alert on the absence itself says it better. Those come before the lookouts.
    var isAbsenceTold =
      hasBrokerAlert && outage != nil && status?.device.links.contains(.broker) == true
    for (index, rule) in rules.enumerated() {
      guard case .condition(var watch) = watches[index] else { continue }
      var verdict = rule.verdict(on: status, links: links, at: now)
      switch (rule.trigger, verdict) {
      case (.away, .holds), (.away, .silent): isAbsenceTold = true
      case (.blind, _):
        guard let status else { break }
        if !(served[index] ?? []).contains(where: { rules[$0].isBlind(to: status, links: links) }) {
          verdict = .fails(settling: 1)
        } else if isAbsenceTold {
          verdict = watch.incident?.told == nil ? .fails(settling: 0) : .passing
        } else {
          verdict = .holds(since: now)
        }
      default: break
      }
      watch.judge(verdict, state: status?.state.value?.text, previous: previous, at: now)
      watches[index] = .condition(watch)
      if watch.incident == nil, !holds.isEmpty { holds[index] = nil }
    }
  }

  mutating func set(_ gate: Gate, of rule: AlertRule) {
    if let index = rules.firstIndex(where: { $0.name == rule.name }) { gates[index] = gate }
  }

  /// The names of its alerts that have gone out, and are not clear.
  var raised: [String] {
    zip(rules, watches).compactMap {
      if case .condition(let watch) = $1, watch.incident?.told != nil, $0.trigger != .blind {
        $0.name
      } else {
        nil
      }
    }
  }

  /// Brings its part of `memory` up to date. Returns whether that changed anything.
  func record(in memory: inout AlertMemory) -> Bool {
    var isChanged = false
    func set<Value: Equatable>(_ slot: inout Value?, to value: Value?) {
      if slot != value { (slot, isChanged) = (value, true) }
    }
    set(&memory.flapping[name], to: isFlappingTold ? flapping.since : nil)
    for (index, key) in keys.enumerated() {
      switch watches[index] {
      case .change(let watch): set(&memory.states[key], to: watch.known)
      case .condition(let watch):
        // Every start is blind for a moment, which is not worth a write.
        let isKept = rules[index].trigger != .blind || watch.incident?.told != nil
        set(&memory.incidents[key], to: isKept ? watch.incident : nil)
      case .messages: break
      }
    }
    return isChanged
  }

  func deadline(snoozes: Snoozes) -> Seconds {
    let flappingNews = flapping.since == nil || isFlappingTold ? .infinity : quietEnd(snoozes)
    return rules.indices.map { deadline(of: $0, snoozes: snoozes) }
      .reduce(min(flapping.deadline, flappingNews), min)
  }

  mutating func advance(to now: Instant, snoozes: Snoozes) -> [Notice] {
    var notices = advanceFlapping(to: now, snoozes: snoozes)
    for (index, rule) in rules.enumerated()
    where deadline(of: index, snoozes: snoozes) <= now.uptime {
      let wording = Wording(rule: rule, status: status, outage: outage, now: now)
      switch watches[index] {
      case .change(var watch):
        let previous = watch.fire()
        watches[index] = .change(watch)
        if quietEnd(of: index, snoozes) <= now.uptime {
          notices.append(wording.change(from: previous))
        } else {
          noteHold(of: index)
        }
      case .condition(var watch):
        guard watch.deadline(under: rule, quietUntil: quietEnd(of: index, snoozes)) <= now.uptime
        else {
          holds[index] = hindrance(of: index)
          noteHold(of: index)
          continue
        }
        holds[index] = nil
        let late = watch.catchUp(under: rule)
        if !late.isEmpty, let incident = watch.incident {
          var notice = wording.notice(.alert, of: incident)
          notice.notifiers = late
          notices.append(notice)
        } else if let (kind, incident) = watch.fire(under: rule, at: now) {
          var notice = wording.notice(kind, of: incident)
          if kind == .clear { notice.notifiers = incident.notified ?? rule.notifiers }
          notices.append(notice)
        }
        watches[index] = .condition(watch)
      case .messages(var watch):
        let due = watch.fire(at: now)
        watches[index] = .messages(watch)
        guard quietEnd(of: index, snoozes) <= now.uptime else {
          noteHold(of: index)
          continue
        }
        notices += due.map {
          Wording(rule: rule, status: $0.status, outage: nil, now: now).event(
            after: $0.previousValue)
        }
      }
    }
    return notices
  }

  private func deadline(of index: Int, snoozes: Snoozes) -> Seconds {
    let rule = rules[index]
    if gates[index] == .pending || (flapping.since != nil && rule.mindsFlapping) {
      return .infinity
    }
    switch watches[index] {
    case .change(let watch): return watch.deadline
    case .messages(let watch): return watch.deadline
    case .condition(let watch):
      // An alert that is held back is still due once, to say so.
      let isNoted = holds[index].map { $0 == hindrance(of: index) } ?? false
      let isPending = served[index]?.contains { gates[$0] == .pending } ?? false
      return watch.deadline(
        under: rule, quietUntil: isNoted || isPending ? quietEnd(of: index, snoozes) : -.infinity)
    }
  }

  /// What keeps a rule quiet, if something does.
  private func hindrance(of index: Int) -> String {
    if case .closed(let reason) = gates[served[index]?.first ?? index] {
      reason
    } else {
      "it is snoozed"
    }
  }

  private mutating func noteHold(of index: Int) {
    let rule = rules[index]
    let subject = rule.trigger == .blind ? "the notice that \(rule.name) is blind" : rule.name
    outcomes.append(
      NoticeOutcome(
        .held, names: [name], isRoutine: rule.trigger == .change || rule.pace == .perMessage,
        "\(subject), as \(hindrance(of: index))".escaped))
  }

  private func quietEnd(_ snoozes: Snoozes) -> Seconds {
    rules.indices.filter { rules[$0].mindsFlapping }.map { quietEnd(of: $0, snoozes) }.min()
      ?? .infinity
  }

  private func quietEnd(of index: Int, _ snoozes: Snoozes) -> Seconds {
    guard rules[index].trigger == .blind else {
      return gates[index] == .open ? snoozes.end(for: rules[index]) : .infinity
    }
    return served[index]?.map { quietEnd(of: $0, snoozes) }.min() ?? .infinity
  }

  /// Flapping is told once for the device, however many rules it has.
  private mutating func advanceFlapping(to now: Instant, snoozes: Snoozes) -> [Notice] {
    guard let since = flapping.since else { return [] }
    var rule = AlertRule(device: name, .state("flapping"), notify: [])
    rule.notifiers = Set(rules.filter(\.mindsFlapping).flatMap(\.notifiers)).sorted()
    rule.priority = rules.filter(\.mindsFlapping).compactMap(\.priority).max()
    let wording = Wording(rule: rule, status: status, outage: nil, now: now)
    guard now.uptime >= flapping.deadline else {
      guard !isFlappingTold, quietEnd(snoozes) <= now.uptime else { return [] }
      isFlappingTold = true
      return [wording.flapping(.alert, since: since)]
    }
    flapping.calmDown()
    guard isFlappingTold else { return [] }
    isFlappingTold = false
    // This all-clear says where the device ended up, so the rules need not.
    for index in rules.indices where rules[index].mindsFlapping {
      switch watches[index] {
      case .change(var watch):
        _ = watch.fire()
        watches[index] = .change(watch)
      case .condition(var watch):
        watch.dropIfOver()
        watches[index] = .condition(watch)
      case .messages: break
      }
    }
    return [wording.flapping(.clear, since: since)]
  }
}

extension AlertRule {
  /// A limit has its hysteresis instead.
  fileprivate var mindsFlapping: Bool {
    if case .limits = trigger {
      false
    } else {
      trigger != .brokerAway && trigger != .blind && pace == .steady
    }
  }
}
