import GarageCore
import TextKit

/// All of a config's rules. Give it the events, and call `advance` after each burst and at its
/// `deadline`. An event costs only what the rules about its device cost.
package struct RuleEngine {
  package private(set) var machines: [RuleMachine] = []
  /// It grows whenever a record changes.
  package private(set) var revision: Int = 0
  /// For each device, the places of the rules that ask about it or command it.
  private var users: [String: [Int]] = [:]
  private var places: [String: Int] = [:]
  private var deadlines = DeadlineTree()
  /// The rules that an obstacle holds up. Its end may come with no event.
  private var hindered: Set<Int> = []
  private var stale: Set<Int> = []
  private var minute: Int?

  package init() {}

  package var records: [RuleRecord] { machines.map(\.record) }
  package var deadline: Seconds { stale.isEmpty ? deadlines.first : -.infinity }

  /// Follows a config. A rule that is unchanged goes on as it is. Any other gets the record of its
  /// name, or of a rule that has gone, if that had the same trigger. Returns the names of the first.
  @discardableResult
  package mutating func load(_ rules: [Rule], records saved: [RuleRecord]) -> Set<String> {
    let (names, old) = (Set(rules.map(\.name)), machines)
    let named = Dictionary(saved.map { ($0.name, $0) }) { first, _ in first }
    var orphans = Dictionary(grouping: saved.filter { !names.contains($0.name) }, by: \.trigger)
    var kept: Set<String> = []
    machines = rules.map { rule in
      let before = places[rule.name].map { old[$0] }
      var record = RuleRecord(of: rule)
      let own = named[rule.name].flatMap { $0.trigger == record.trigger ? $0 : nil }
      record = own ?? orphans[record.trigger]?.popLast() ?? record
      record.follow(rule)
      guard var machine = before, machine.rule == rule else {
        // An edit may have cured it.
        if before != nil { record.paused = nil }
        return RuleMachine(rule, record: record)
      }
      machine.record = record
      kept.insert(rule.name)
      return machine
    }
    (users, places, hindered, stale) = ([:], [:], [], Set(rules.indices))
    for (index, rule) in rules.enumerated() {
      places[rule.name] = index
      for device in rule.devices { users[device.name, default: []].append(index) }
    }
    deadlines = DeadlineTree(count: rules.count)
    return kept
  }

  /// The lead has changed hands, so a chance that we saw while another led is over.
  package mutating func changeLead() {
    for index in machines.indices {
      machines[index].firing = nil
      if case .open = machines[index].cue { machines[index].cue = .open(until: -.infinity) }
    }
  }

  package mutating func observe(_ event: Event, with facts: @autoclosure () -> some RuleFacts) {
    switch event {
    case .state(let report):
      guard let concerned = users[report.status.name] else { return }
      let facts = facts()
      for index in concerned
      where machines[index].rule.when.contains(where: { $0.device.name == report.status.name }) {
        change(index) { $0.observe(report, with: facts) }
      }
      stale.formUnion(concerned)
    case .stuck(let status): stale.formUnion(users[status.name] ?? [])
    case .holdChanged(let name): stale.formUnion(users[name] ?? [])
    case .connection(_, .up), .leaseChanged(key: nil):
      for index in hindered { machines[index].retry?.time = -.infinity }
      stale.formUnion(hindered)
    default: break
    }
  }

  /// Call once a tick.
  package mutating func tick(wall: Seconds, zone: Int) {
    stale.formUnion(hindered)
    let current = Int(((wall + Seconds(zone)) / 60).rounded(.down))
    if current != minute { stale.formUnion(machines.indices) }
    minute = current
  }

  package mutating func advance(with facts: some RuleFacts) -> [RuleMachine.Action] {
    let due = stale.union(deadlines.due(at: facts.now.uptime)).sorted()
    stale = []
    return due.flatMap { index in
      let actions = change(index) { $0.advance(with: facts) }
      deadlines.set(index, to: machines[index].deadline)
      if case .hindered = machines[index].outlook {
        hindered.insert(index)
      } else {
        hindered.remove(index)
      }
      return actions
    }
  }

  package mutating func follow(
    _ stage: CommandStage, ofStep step: Int, in name: String, with facts: some RuleFacts
  ) {
    guard let index = places[name] else { return }
    change(index) { machine in
      if case .pressed = stage { machine.notePress(of: step) }
      if case .ended(let result) = stage { machine.end(step, with: result, facts) }
    }
    stale.insert(index)
  }

  /// The rules that close a door.
  package func closers(of name: String) -> [RuleMachine] {
    (users[name] ?? []).map { machines[$0] }.filter {
      $0.rule.closedDoors.contains { $0.name == name }
    }
  }

  private mutating func change<Outcome>(_ index: Int, _ edit: (inout RuleMachine) -> Outcome)
    -> Outcome
  {
    let before = machines[index].record
    defer { if machines[index].record != before { revision += 1 } }
    return edit(&machines[index])
  }
}
