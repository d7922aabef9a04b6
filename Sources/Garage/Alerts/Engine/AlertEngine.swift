import GarageCore
import TextKit

/// Decides what the user is told. Give it the events, and call `advance` at its `deadline`.
/// An event costs only what the rules about it cost.
package struct AlertEngine {
  package var snoozes: Snoozes = Snoozes() {
    didSet { for index in subjects.indices { noteChange(in: index) } }
  }
  /// What the next run needs, so that it neither repeats nor loses an alert.
  package private(set) var memory: AlertMemory = AlertMemory()
  /// It grows whenever `memory` changes.
  package private(set) var revision: Int = 0
  private var subjects: [AlertSubject] = []
  private var positions: [String: Int] = [:]
  /// The subjects that need each link.
  private var users: [LinkID: [Int]] = [:]
  private var deadlines = DeadlineTree()
  private var links = LinkTimes()
  private var brokerCover: AlertSubject.Cover = [:]
  private var outcomes: [NoticeOutcome] = []

  package init() {}

  /// Starts, or starts again, from what an earlier run remembered and the devices' present states.
  package mutating func load(
    _ rules: [AlertRule], memory earlier: AlertMemory, statuses: [DeviceStatus], at now: Instant
  ) {
    let earlier = earlier.following(rules)
    subjects = Dictionary(grouping: rules, by: \.device).sorted { $0.key < $1.key }
      .map { AlertSubject(rules: $0.value, memory: earlier, at: now) }
    positions = Dictionary(uniqueKeysWithValues: zip(subjects.map(\.name), 0...))
    (users, brokerCover) = ([:], [:])
    deadlines = DeadlineTree(count: subjects.count)
    memory = AlertMemory()
    memory.origins = earlier.origins
    revision += 1
    for status in statuses { observe(standing: status, at: now) }
    judge(subjects.indices, at: now)
  }

  /// Returns whether any rule is concerned.
  @discardableResult
  package mutating func observe(_ event: Event, at now: Instant) -> Bool {
    switch event {
    case .state(let report):
      guard let index = positions[report.status.name] else { return false }
      observe(report, of: index, isNews: true, at: now)
      return true
    case .stuck(let status):
      observe(standing: status, at: now)
      return true
    case .connection(let link, let state):
      links.note(state, of: link, at: now)
      if link == .broker {
        judge(subjects.indices, at: now)
      } else {
        judge(users[link] ?? [], at: now)
      }
      return true
    default: return false
    }
  }

  /// A rule with an `if` or a `between` waits until it is given its gate.
  package mutating func set(_ gate: Gate, of rule: AlertRule) {
    guard let index = positions[rule.device] else { return }
    subjects[index].set(gate, of: rule)
    noteChange(in: index)
  }

  /// `notice` was given up, so `recipient` has yet to hear of it.
  package mutating func noteLoss(of notice: Notice, at recipient: String) {
    guard notice.isUrgent || notice.kind == .blind else { return }
    for index in notice.names.compactMap({ positions[$0] }) {
      subjects[index].noteLoss(of: notice, at: recipient)
      noteChange(in: index)
    }
  }

  /// The names of the alerts about a device that have gone out, and are not clear.
  package func raised(about name: String) -> [String] {
    positions[name].map { subjects[$0].raised } ?? []
  }

  package func hasRules(about name: String) -> Bool { positions[name] != nil }

  /// The uptime at which `advance` has something to do. It may have passed.
  package var deadline: Seconds { deadlines.first }

  package mutating func advance(to now: Instant) -> [Notice] {
    deadlines.due(at: now.uptime).flatMap { index in
      defer {
        outcomes += subjects[index].outcomes
        subjects[index].outcomes = []
        noteChange(in: index)
      }
      return subjects[index].advance(to: now, snoozes: snoozes)
    }
  }

  /// The notices that `advance` has held back.
  package mutating func takeOutcomes() -> [NoticeOutcome] {
    defer { outcomes = [] }
    return outcomes
  }

  private mutating func observe(standing status: DeviceStatus, at now: Instant) {
    guard let index = positions[status.name] else { return }
    observe(Report(status, previous: status.state), of: index, isNews: false, at: now)
  }

  private mutating func observe(_ report: Report, of index: Int, isNews: Bool, at now: Instant) {
    if subjects[index].status == nil {
      for link in report.status.device.links { users[link, default: []].append(index) }
    }
    subjects[index].observe(report, isNews: isNews, links: links, at: now)
    noteChange(in: index)
  }

  private mutating func judge(_ indexes: some Sequence<Int>, at now: Instant) {
    for index in indexes {
      subjects[index].judge(links: links, at: now)
      noteChange(in: index)
    }
  }

  /// Must follow every change of a subject.
  private mutating func noteChange(in index: Int) {
    subjects[index].spare(brokerCover: brokerCover, snoozes: snoozes)
    deadlines.set(index, to: subjects[index].deadline(snoozes: snoozes))
    if subjects[index].record(in: &memory) { revision += 1 }
    guard subjects[index].name == AlertRule.broker else { return }
    let cover = subjects[index].cover(by: .brokerAway, snoozes: snoozes)
    guard cover != brokerCover else { return }
    brokerCover = cover
    for user in users[.broker] ?? [] { noteChange(in: user) }
  }
}
