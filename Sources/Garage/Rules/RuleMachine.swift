import GarageCore
import TextKit

/// Decides when one rule acts. It queues nothing: each step is judged on the facts of its moment.
package struct RuleMachine {
  package enum Action: Equatable {
    /// Submit this now, and report its stages with the step's place.
    case submit(CommandRequest, step: Int)
    case tell(Notice)
    case log(String)
  }

  /// How a rule that needs a live change has seen its `when`.
  enum Cue: Equatable {
    case none, seenFalse
    /// It became true while we listened, and may have yet to last long enough.
    case seenChange
    /// It may fire until this uptime.
    case open(until: Seconds)
  }

  /// The steps of one firing: those that it has been through, and those under way.
  struct Firing {
    var tried: Set<Int> = []
    var running: Set<Int> = []
  }

  /// How late a time of day, or a change, may still be acted on.
  static let patience: Seconds = 60
  static let mostFirings = 10
  static let pauseTime: Seconds = 3600
  /// States come in one by one, so this is allowed for them after a pause, and before an obstacle
  /// is told.
  private static let grace: Seconds = 1

  package let rule: Rule
  package internal(set) var record: RuleRecord
  package internal(set) var outlook: Outlook = .idle("")
  /// The uptime at which time alone may change something, but for the time of day.
  var deadline = Seconds.infinity
  var cue = Cue.none
  /// What it last waited for while it had its chance. Nil if it was not there for that.
  var lastExcuse: Outlook?
  var firing: Firing?
  /// After a refusal that could not be foreseen: why, and when to try again.
  var retry: (obstacle: Obstacle, time: Seconds, count: Int)?
  var firings = FloodLimit(mostFirings - 1, within: 60)
  var actions: [Action] = []
  private var hinderedSince: Seconds?
  private var blindSince: Seconds?
  /// The device that it was last blind to.
  private var unseen: Device?

  init(_ rule: Rule, record: RuleRecord) {
    self.rule = rule
    self.record = record
  }

  /// Whether it has one chance, and does not wait for an obstacle to go.
  var isFleeting: Bool { rule.when.isEmpty || rule.isPerMessage || rule.needsLiveChange }
  var remaining: [Int] { rule.steps.indices.filter { !record.done.contains($0) } }

  mutating func advance(with facts: some RuleFacts) -> [Action] {
    deadline = .infinity
    followBlindness(facts)
    if firing != nil { goOn(facts) }
    if firing == nil { judge(facts) }
    if case .hindered = outlook {} else { hinderedSince = nil }
    defer { actions = [] }
    return facts.leads ? actions : []
  }

  mutating func wake(at time: Seconds) { deadline = min(deadline, time) }

  private mutating func judge(_ facts: some RuleFacts) {
    let now = facts.now
    let (isOpen, trigger) = followTrigger(facts)
    if let end = record.paused.map({ $0.uptime + Self.pauseTime }), now.uptime < end {
      outlook = .paused(until: end)
      return wake(at: end)
    }
    record.paused = nil
    let provisos = provisos(facts, at: trigger.ripeTime)
    if let ripe = provisos.ripeTime { wake(at: ripe) }
    guard isOpen else {
      outlook = trigger
      guard case .ripening(let text, let ripe) = trigger else { return }
      // Time alone will do only if the rest is true by then.
      if provisos != .due, provisos.ripeTime ?? .infinity > ripe {
        outlook = rule.when.isEmpty ? .idle(text) : provisos
      }
      return rule.when.isEmpty ? () : wake(at: ripe)
    }
    outlook = provisos == .due ? obstacle(facts).map(Outlook.hindered) ?? .due : provisos
    lastExcuse = outlook
    guard facts.leads else { return }
    switch outlook {
    case .due where now.uptime < facts.resumed + Self.grace: wake(at: facts.resumed + Self.grace)
    case .due: fire(facts)
    // What opens a door never waits for an obstacle to go, or for a doubt to clear.
    case .hindered where rule.needsLiveChange, .unknown where rule.needsLiveChange: giveUp(at: now)
    case .unmet where rule.needsLiveChange && !isInWindow(facts, at: nil): giveUp(at: now)
    case .hindered(let obstacle):
      let isNews = obstacle.kind != .held && (obstacle.kind != .barred || isFleeting)
      hinderedSince = isNews ? hinderedSince ?? now.uptime : nil
      let wait = obstacle.kind == .passing ? 2 * Self.patience : Self.grace
      guard let due = hinderedSince.map({ $0 + wait }), !record.isTold else { break }
      now.uptime >= due ? tellOnce(obstacle.text, at: now) : wake(at: due)
    default: break
    }
  }

  private func provisos(_ facts: some RuleFacts, at time: Seconds?) -> Outlook {
    isInWindow(facts, at: time)
      ? facts.outlook(of: rule.conditions) : .unmet("the hours \(rule.window?.text ?? "")")
  }

  /// At this uptime, or now.
  private func isInWindow(_ facts: some RuleFacts, at time: Seconds?) -> Bool {
    let wall = facts.now.wall + (time.map { $0 - facts.now.uptime } ?? 0)
    return rule.window?.contains(wall, zone: facts.zone) ?? true
  }

  /// What keeps the whole rule from firing. One with `when` will come again, so its other steps
  /// wait for its doors.
  private mutating func obstacle(_ facts: some RuleFacts) -> Obstacle? {
    let doors = remaining.filter { rule.steps[$0].doorVerb != nil }
    let steps = (doors.isEmpty || rule.when.isEmpty ? remaining : doors).map { rule.steps[$0] }
    let obstacles = steps.compactMap(facts.obstacle).filter { $0.kind != .needless }
    guard obstacles.count == steps.count else {
      // To close the first door may make `when` false, and the last would then be left open.
      if !isFleeting, let travel = obstacles.first(where: { $0.kind == .passing }) { return travel }
      guard let retry, facts.now.uptime < retry.time else { return nil }
      wake(at: retry.time)
      return retry.obstacle
    }
    return obstacles.first { $0.kind == .lasting } ?? obstacles.first { $0.kind != .held }
      ?? obstacles.first
  }

  /// Its chance is over. That is told, unless the user's own words were the reason.
  mutating func giveUp(at now: Instant) {
    if case .open = cue { cue = .none }
    let excuse = lastExcuse.take()
    guard !remaining.isEmpty, !record.isTold else { return }
    switch excuse {
    case _ where record.paused != nil: break
    case .hindered(let obstacle)? where obstacle.kind != .held: tellOnce(obstacle.text, at: now)
    case .unknown(let doubt)?: tellOnce("\(doubt); nothing was sent", at: now)
    case let excuse? where excuse != .due:
      actions.append(.log("rule \(rule.name): not run; it was waiting for \(excuse.text(at: now))"))
    default:
      let moment = if case .at(let time) = rule.trigger { time.text } else { "its moment" }
      tell(
        "missed",
        "it missed \(moment), as no watcher was ready then or the clock was set;"
          + " that is not made up", at: now)
    }
    record.isTold = true
  }

  mutating func tellOnce(_ text: String, about device: Device? = nil, at now: Instant) {
    if !record.isTold { tell("not-sent", text, about: device, at: now) }
    record.isTold = true
  }

  mutating func tell(_ state: String, _ text: String, about device: Device? = nil, at now: Instant)
  {
    let subject = device ?? rule.steps[remaining.first ?? 0].device
    actions.append(.tell(rule.notice(state, text, about: subject, at: now)))
  }

  private mutating func followBlindness(_ facts: some RuleFacts) {
    let (now, when) = (facts.now, rule.when)
    let blind = (when + rule.conditions).lazy.compactMap { [when] asked -> (Device, String)? in
      let (device, status) = (asked.device, facts.status(of: asked.device))
      // A doorbell has no state between its rings.
      let isSilent = device.sensor?.isEvent == true || device.sensor?.binary?.offDelay != nil
      if isSilent, when.contains(asked), status.state != .offline, facts.isConnected(to: device),
        device.expireAfter == nil
      {
        return nil
      }
      return facts.doubt(about: asked).map { (device, $0) }
    }.first
    func notice(_ kind: Notice.Kind, _ text: String, _ device: Device) -> Action {
      var notice = Notice(
        kind, alert: rule.name, name: device.name, state: facts.status(of: device).state.text,
        message: "the rule \(rule.name) \(text)", time: now)
      (notice.notifiers, notice.condition) = (rule.notifiers, "blind")
      return .tell(notice)
    }
    guard let (device, cause) = blind, let limit = rule.blindTime else {
      if record.blindness == .told, blind == nil, let device = unseen ?? rule.devices.first {
        actions.append(notice(.seeing, "sees again", device))
      }
      (blindSince, record.blindness) = (nil, nil)
      return
    }
    let since = blindSince ?? now.uptime
    (blindSince, unseen) = (since, device)
    guard record.blindness == nil else { return }
    // An alert that is due at the same time goes first.
    guard now.uptime >= since + limit + 0.05 else { return wake(at: since + limit + 0.05) }
    record.blindness = facts.isAbsenceTold(of: device, to: rule.notifiers) ? .replaced : .told
    guard record.blindness == .told else { return }
    let text = "has been blind for \((now.uptime - since).ageText), and does nothing: \(cause)"
    actions.append(notice(.blind, text, device))
  }
}

extension Rule {
  package func notice(_ state: String, _ text: String, about device: Device, at now: Instant)
    -> Notice
  {
    var notice = Notice(
      .rule, alert: name, name: device.name, state: state, message: "rule \(name): \(text)",
      time: now)
    // No storm may sum it up with another rule's.
    (notice.notifiers, notice.condition) = (notifiers, name)
    return notice
  }
}
