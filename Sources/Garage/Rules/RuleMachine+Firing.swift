import GarageCore
import TextKit

/// From the first step of a firing to the outcome of its last.
extension RuleMachine {
  /// The links are up and the states known, so nothing should take long.
  private static let timeout: Seconds = 5
  private static let longestRetry: Seconds = 300

  mutating func fire(_ facts: some RuleFacts) {
    firing = Firing()
    takeTurn(facts)
    guard firing != nil, !firings.admits(at: facts.now.uptime) else { return }
    record.paused = facts.now
    firings.reset()
    let text = "it has fired \(Self.mostFirings) times in a minute, and is paused for"
    tell("paused", "\(text) \(Self.pauseTime.durationText); check its sensors", at: facts.now)
  }

  /// After a suspend, nobody expects the next step unless the rule is true again.
  mutating func goOn(_ facts: some RuleFacts) {
    guard firing?.running.isEmpty == true else { return }
    if facts.isBehind || !facts.leads { firing = nil } else { takeTurn(facts) }
  }

  /// Submits the next steps that can be sent, or ends the firing.
  private mutating func takeTurn(_ facts: some RuleFacts) {
    while let tried = firing?.tried, firing?.running.isEmpty == true {
      let left = remaining.filter { !tried.contains($0) }
      guard let turn = left.first.map({ rule.steps[$0].turn }) else { break }
      for index in left where rule.steps[index].turn == turn {
        let step = rule.steps[index]
        firing?.tried.insert(index)
        guard let obstacle = facts.obstacle(to: step) else {
          submit(index)
          continue
        }
        lastExcuse = .hindered(obstacle)
        if obstacle.kind == .needless { record.done.insert(index) }
        // A time of day tells of what is still undone when its minute is over.
        guard obstacle.kind == .lasting || (obstacle.kind == .passing && !rule.when.isEmpty) else {
          continue
        }
        tellOnce(obstacle.text, about: step.device, at: facts.now)
      }
    }
    guard firing?.running.isEmpty == true else { return }
    firing = nil
    if rule.needsLiveChange { giveUp(at: facts.now) }
  }

  private mutating func submit(_ index: Int) {
    let step = rule.steps[index]
    var options = CommandOptions(timeout: Self.timeout)
    if step.doorVerb != nil {
      // The door is looked at again until its press, but the rule itself changes its other devices.
      let own = rule.steps.filter { $0.turn <= step.turn }.map(\.device.name)
      options.conditions = ((rule.isPerMessage ? [] : rule.when) + rule.conditions).filter {
        $0.device.name == step.device.name || !own.contains($0.device.name)
      }
    }
    // The door's ledger keeps a close from going twice. Any other step counts from now.
    if step.doorVerb != .close { record.done.insert(index) }
    firing?.running.insert(index)
    let request = CommandRequest(step.command, to: step.device, options, by: .rule(rule.name))
    actions.append(.submit(request, step: index))
  }

  mutating func notePress(of index: Int) { record.done.insert(index) }

  /// A step that fails keeps no other from running, but one that was called off ends the firing.
  mutating func end(_ index: Int, with result: CommandResult, _ facts: some RuleFacts) {
    let (step, now) = (rule.steps[index], facts.now)
    firing?.running.remove(index)
    func dropRest() { firing?.tried = Set(rule.steps.indices) }
    switch result.outcome {
    // Whoever finds the door still open tells of these.
    case .refused(.calledOff)?, .unconfirmed(.interrupted, _)?:
      record.done.insert(index)
      record.isTold = true
      return dropRest()
    case .vetoed?, .refused(.cancelled)?: dropRest()
    default: break
    }
    guard !result.hasPressed, result.code != .done, result.code != .unconfirmed else {
      if step.doorVerb == .close, !result.hasPressed { record.done.insert(index) }
      if result.code != .done { tell("failed", result.message, about: step.device, at: now) }
      return
    }
    record.done.remove(index)
    if step.doorVerb != nil, !rule.when.isEmpty { dropRest() }
    let isOver = !isFleeting && (facts.isFalse(rule.when) || result.outcome == .refused(.cancelled))
    let foreseen = facts.obstacle(to: step)
    let obstacle = foreseen ?? Obstacle(.passing, result.message)
    lastExcuse = .hindered(obstacle)
    if foreseen == nil, !isOver { tellOnce(result.message, about: step.device, at: now) }
    let isVetoed = if case .vetoed? = result.outcome { true } else { false }
    let count = foreseen != nil || isVetoed ? 0 : (retry?.count ?? 0) + 1
    retry = (obstacle, now.uptime + min(Seconds(1 << min(count, 10)), Self.longestRetry), count)
    if rule.needsLiveChange { dropRest() }
  }
}
