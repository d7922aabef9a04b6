import GarageCore
import TextKit

/// Decides what the user is told. Give it the events, and call `advance` at its `deadline`.
package struct AlertEngine {
  package var snoozes: Snoozes = Snoozes()
  private var subjects: [AlertSubject] = []
  private var positions: [String: Int] = [:]
  private var links = LinkTimes()

  package init() {}

  /// Starts, or starts again, from what an earlier run remembered and the devices' present states.
  package mutating func load(
    _ rules: [AlertRule], memory: AlertMemory, statuses: [DeviceStatus], at now: Instant
  ) {
    subjects = Dictionary(grouping: rules, by: \.device).sorted { $0.key < $1.key }
      .map { AlertSubject(rules: $0.value, memory: memory, at: now) }
    positions = Dictionary(uniqueKeysWithValues: zip(subjects.map(\.name), 0...))
    for status in statuses { observe(standing: status, at: now) }
    for index in subjects.indices { subjects[index].judge(links: links, at: now) }
  }

  /// Returns whether any rule is concerned.
  @discardableResult
  package mutating func observe(_ event: Event, at now: Instant) -> Bool {
    switch event {
    case .state(let report):
      guard let index = positions[report.status.name] else { return false }
      subjects[index].observe(report, isNews: true, links: links, at: now)
      return true
    case .stuck(let status):
      observe(standing: status, at: now)
      return true
    case .connection(let link, let state):
      links.note(state, of: link, at: now)
      for index in subjects.indices { subjects[index].judge(links: links, at: now) }
      return true
    default: return false
    }
  }

  /// The uptime at which `advance` has something to do. It may have passed.
  package var deadline: Seconds {
    subjects.lazy.map { $0.deadline(snoozes: snoozes) }.min() ?? .infinity
  }

  package mutating func advance(to now: Instant) -> [Notice] {
    subjects.indices.flatMap { subjects[$0].advance(to: now, snoozes: snoozes) }
  }

  /// What the next run needs, so that it neither repeats nor loses an alert.
  package var memory: AlertMemory {
    var memory = AlertMemory()
    for subject in subjects {
      if subject.isFlappingTold { memory.flapping[subject.name] = subject.flapping.since }
      for (rule, watch) in zip(subject.rules, subject.watches) {
        switch watch {
        case .change(let watch): memory.states[rule.key] = watch.known
        case .condition(let watch): memory.incidents[rule.key] = watch.incident
        }
      }
    }
    return memory
  }

  private mutating func observe(standing status: DeviceStatus, at now: Instant) {
    guard let index = positions[status.name] else { return }
    let report = Report(status, previous: status.state)
    subjects[index].observe(report, isNews: false, links: links, at: now)
  }
}
