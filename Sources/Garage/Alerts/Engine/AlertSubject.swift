import GarageCore
import TextKit

/// One device, or the broker, with the rules about it.
struct AlertSubject {
  enum Watch {
    case change(ChangeWatch)
    case condition(ConditionWatch)
    case messages(MessageWatch)
  }

  /// For each recipient, the uptime by which an alert on an absence tells it. The log is "".
  typealias Cover = [String: Seconds]

  /// Blindness that is shorter, as at every start, is not worth a write.
  private static let briefBlindness: Seconds = 1
  /// An alert on an absence that is due this much after a blind notice still replaces it.
  private static let coverSlack: Seconds = 5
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
  /// For each of those, who hears of the absence instead, and until when it waits for that reason.
  private var spared: [Int: (recipients: Set<String>, until: Seconds)] = [:]
  private let start: Instant
  /// The uptime at which it was last judged or advanced.
  private var latest: Seconds
  private var isFlappingHoldNoted = false
  /// For each alert that is due, what was last said to hold it back.
  private var holds: [Int: String] = [:]
  /// What has been held back since this was last emptied.
  var outcomes: [NoticeOutcome] = []

  init(rules given: [AlertRule], memory: AlertMemory, at now: Instant) {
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
    start = now
    latest = now.uptime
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
    latest = now.uptime
    for (index, rule) in rules.enumerated() {
      guard case .condition(var watch) = watches[index] else { continue }
      var verdict = rule.verdict(on: status, links: links, at: now)
      if rule.trigger == .blind, let status {
        let isBlind = (served[index] ?? []).contains { rules[$0].isBlind(to: status, links: links) }
        // A timer from before a restart must leave the device the time to be heard.
        let up = links.upSince(for: status.device)
        let isConnecting = up == nil && !status.device.links.contains { links.down[$0] != nil }
        let grace = min(rule.delay, isConnecting ? Incident.blindTimeout : 1.5)
        verdict = isBlind ? .holds(since: up ?? start, grace: grace) : .fails(settling: 1)
        if isBlind, watch.incident == nil { watch.incident = Incident(since: now) }
      }
      watch.judge(verdict, state: status?.state.value?.text, previous: previous, at: now)
      watches[index] = .condition(watch)
      if watch.incident == nil, !holds.isEmpty { holds[index] = nil }
    }
  }

  mutating func set(_ gate: Gate, of rule: AlertRule) {
    if let index = rules.firstIndex(where: { $0.name == rule.name }) { gates[index] = gate }
  }

  mutating func noteLoss(of notice: Notice, at recipient: String) {
    for (index, rule) in rules.enumerated()
    where rule.condition == notice.condition || notice.condition.isEmpty {
      guard case .condition(var watch) = watches[index], let incident = watch.incident,
        incident.since.uptime <= notice.time.uptime, incident.notified?.contains(recipient) == true
      else { continue }
      watch.incident?.missed = incident.missed.filter { $0 != recipient } + [recipient]
      watches[index] = .condition(watch)
    }
  }

  func cover(by trigger: AlertRule.Trigger, snoozes: Snoozes) -> Cover {
    var cover = Cover()
    for (index, rule) in rules.enumerated() where rule.trigger == trigger {
      guard case .condition(let watch) = watches[index], let incident = watch.incident,
        incident.told != nil || flapping.since == nil
      else { continue }
      let due: Seconds =
        incident.told == nil
        ? watch.deadline(under: rule, quietUntil: quietEnd(of: index, snoozes)) : -.infinity
      for id in (incident.notified ?? rule.notifiers) + [""] {
        cover[id] = min(due, cover[id] ?? due)
      }
    }
    return cover
  }

  /// An alert on the absence itself says it better than a blind notice, but only to those who get it.
  mutating func spare(brokerCover: Cover, snoozes: Snoozes) {
    for index in served.keys {
      guard case .condition(let watch) = watches[index], let incident = watch.incident else {
        spared[index] = nil
        continue
      }
      let rule = rules[index]
      let needsBroker = status?.device.links.contains(.broker) == true
      let covers = [cover(by: .away, snoozes: snoozes), needsBroker ? brokerCover : [:]]
      let horizon = incident.since.uptime + rule.delay + Self.coverSlack
      let audience = Set(rule.notifiers.isEmpty ? [""] : rule.notifiers)
      let recipients = audience.subtracting(incident.notified ?? []).filter { id in
        covers.contains { ($0[id] ?? .infinity) <= horizon }
      }
      var until = spared[index]?.until ?? -.infinity
      let hasShrunk = spared[index]?.recipients.isSubset(of: recipients) == false
      if recipients == audience {
        until = .infinity
      } else if hasShrunk, until == .infinity || incident.told != nil {
        // A device that is back needs time to say its state.
        until = latest + rule.delay
      }
      spared[index] = (recipients, until)
    }
  }

  /// A rule, without the recipients that it spares.
  private func addressed(_ index: Int) -> AlertRule {
    var rule = rules[index]
    if let spared = spared[index] { rule.notifiers.removeAll(where: spared.recipients.contains) }
    return rule
  }

  /// The uptime at which a lookout's incident becomes worth remembering, if that is still to come.
  private func keptFrom(_ index: Int) -> Seconds? {
    guard rules[index].trigger == .blind, case .condition(let watch) = watches[index],
      let incident = watch.incident, incident.told == nil
    else { return nil }
    let time = incident.since.uptime + Self.briefBlindness
    return time > latest ? time : nil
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
        set(&memory.incidents[key], to: keptFrom(index) == nil ? watch.incident : nil)
      case .messages: break
      }
    }
    return isChanged
  }

  func deadline(snoozes: Snoozes) -> Seconds {
    var flappingNews = Seconds.infinity
    if flapping.since != nil, !isFlappingTold {
      flappingNews = mustNoteFlappingHold ? -.infinity : quietEnd(snoozes)
    }
    return rules.indices.map { min(deadline(of: $0, snoozes: snoozes), keptFrom($0) ?? .infinity) }
      .reduce(min(flapping.deadline, flappingNews), min)
  }

  mutating func advance(to now: Instant, snoozes: Snoozes) -> [Notice] {
    latest = now.uptime
    var notices = advanceFlapping(to: now, snoozes: snoozes)
    for index in rules.indices where deadline(of: index, snoozes: snoozes) <= now.uptime {
      let rule = addressed(index)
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
    let rule = addressed(index)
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
      let quiet = isNoted || isPending ? quietEnd(of: index, snoozes) : -.infinity
      return watch.deadline(under: rule, quietUntil: max(quiet, spared[index]?.until ?? quiet))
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

  private var mustNoteFlappingHold: Bool { !isFlappingHoldNoted && !gates.contains(.pending) }

  /// Flapping is told once for the device, however many rules it has.
  private mutating func advanceFlapping(to now: Instant, snoozes: Snoozes) -> [Notice] {
    guard let since = flapping.since else { return [] }
    var rule = AlertRule(device: name, .state("flapping"), notify: [])
    rule.notifiers = Set(rules.filter(\.mindsFlapping).flatMap(\.notifiers)).sorted()
    rule.priority = rules.filter(\.mindsFlapping).compactMap(\.priority).max()
    let wording = Wording(rule: rule, status: status, outage: nil, now: now)
    guard now.uptime >= flapping.deadline else {
      guard !isFlappingTold else { return [] }
      guard quietEnd(snoozes) <= now.uptime else {
        guard mustNoteFlappingHold else { return [] }
        isFlappingHoldNoted = true
        for index in rules.indices where rules[index].mindsFlapping { noteHold(of: index) }
        return []
      }
      isFlappingTold = true
      return [wording.flapping(.alert, since: since)]
    }
    flapping.calmDown()
    isFlappingHoldNoted = false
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
