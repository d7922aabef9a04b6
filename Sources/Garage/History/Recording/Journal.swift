import GarageCore
import TextKit

/// Chooses what the history keeps of the events, and holds it until the next batch.
package struct Journal {
  /// One device's current minute.
  private struct Minute {
    let start: Seconds
    var number: NumberSummary?
    var count = 0.0
    var isSaved = true
    var changes = 0
  }

  private static let longestText = 256
  /// A device that changes more often in a minute has only its latest change kept from then on.
  private static let mostChanges = 600

  /// Whether something must not wait for the minute's batch.
  package private(set) var isUrgent: Bool = false
  private var entries: [String: [HistoryEntry]] = [:]
  private var numbers: [String: [NumberSummary]] = [:]
  private var minutes: [String: Minute] = [:]
  private var overflow: [String: (latest: HistoryEntry, count: Int)] = [:]
  private var obstructions: [String: Bool] = [:]
  private var commands: [(request: CommandRequest, entry: HistoryEntry)] = []
  /// The early batches of each door, and those that all other devices share, to spare an SD card.
  private var doorBatches: [String: FloodLimit] = [:]
  private var otherBatches = FloodLimit(10, within: 300)
  private var waits = 0
  private var lastStamp = -Seconds.infinity

  package init() {}

  /// Whether a whole batch would have anything.
  package var hasUnsaved: Bool {
    !(entries.isEmpty && numbers.isEmpty && overflow.isEmpty)
      || minutes.values.contains { !$0.isSaved }
  }

  package var hasPressed: Bool { commands.contains { $0.entry.isPress } }

  package mutating func add(_ report: Report, at time: Seconds) {
    let status = report.status
    let isEvent = report.isEvent
    if !isEvent, let number = status.state.value?.number {
      if report.isLive || !report.isRepeat { add(number, of: status.name, at: time) }
      return
    }
    // What is retained for a sensor of events is no news.
    guard isEvent || status.device.sensor?.isEvent != true || status.state.value == nil else {
      return
    }
    if isEvent || !report.isRepeat {
      var entry = HistoryEntry(
        .state, at: stamp(time), state: Self.text(of: status.state),
        previous: Self.text(of: report.previous))
      if isEvent { entry.verb = "event" }
      addChange(entry, of: status.device)
    }
    if !status.device.obstructions.isEmpty, status.state.value != nil,
      obstructions.updateValue(status.isObstructed, forKey: status.name) != status.isObstructed
    {
      let state = status.isObstructed ? "obstructed" : "clear"
      addChange(HistoryEntry(.obstruction, at: stamp(time), state: state), of: status.device)
    }
  }

  /// Notes a state as it is found. The store drops it if it has that state already.
  package mutating func find(_ status: DeviceStatus, at time: Seconds) {
    guard !status.device.sources.isEmpty, status.state.value?.number == nil,
      status.device.sensor?.isEvent != true, overflow[status.name] == nil
    else { return }
    entries[status.name, default: []].append(
      HistoryEntry(.state, at: stamp(time), state: Self.text(of: status.state), previous: "unknown")
    )
  }

  package mutating func add(stuck status: DeviceStatus, at time: Seconds) {
    addChange(HistoryEntry(.stuck, at: stamp(time), state: status.state.text), of: status.device)
  }

  /// Its payload is not kept, as it may hold a PIN or a token.
  package mutating func add(foreignPressOf door: Device, at time: Seconds) {
    var entry = HistoryEntry(.press, at: stamp(time))
    entry.by = .otherClient
    entry.isPress = true
    addChange(entry, of: door)
  }

  package mutating func add(_ verb: DoorVerb, by machine: String, of door: Device, at time: Seconds)
  {
    var entry = HistoryEntry(.press, at: stamp(time))
    entry.verb = verb.rawValue
    entry.by = .machine(machine)
    entry.isPress = true
    addChange(entry, of: door)
  }

  package mutating func add(_ notice: Notice, at time: Seconds) {
    var entry = HistoryEntry(
      .alert, at: stamp(time), state: notice.state.clipped(to: Self.longestText))
    entry.verb = notice.kind.rawValue
    entry.message = notice.message.clipped(to: Self.longestText)
    for name in notice.names { addAtOnce(entry, to: name) }
  }

  package mutating func add(_ outcome: NoticeOutcome, at time: Seconds) {
    var entry = HistoryEntry(.notice, at: stamp(time))
    entry.verb = outcome.kind.rawValue
    entry.message = outcome.text.clipped(to: 2 * Self.longestText)
    for name in outcome.names {
      if outcome.isRoutine {
        addChange(entry, of: name, isDoor: false)
      } else {
        addAtOnce(entry, to: name)
      }
    }
  }

  /// A press is saved before its outcome, in case the process is killed. The outcome replaces it.
  package mutating func add(
    _ stage: CommandStage, of request: CommandRequest, caller: @autoclosure () -> Caller,
    at time: Seconds
  ) {
    guard !request.options.isDryRun else { return }
    let index = stage == .started ? nil : commands.firstIndex { $0.request == request }
    var entry =
      index.map { commands.remove(at: $0).entry }
      ?? HistoryEntry(request, caller: caller(), at: stamp(time))
    switch stage {
    case .superseded: return
    case .ended(let result):
      entry.exit = Int(result.code.rawValue)
      entry.isPress = result.hasPressed
      if result.code != .done { entry.message = result.message.clipped(to: Self.longestText) }
      return addAtOnce(entry, to: request.device.name)
    case .pressed:
      entry.time = stamp(time)
      entry.isPress = true
      addAtOnce(entry, to: request.device.name)
    default: break
    }
    commands.insert((request, entry), at: index ?? commands.count)
  }

  /// Moves what is to be saved into `batch`. Numbers go only into a whole one. Each sensor
  /// costs a page of the file, so with `mayWait` those of many go only into every fifth.
  package mutating func empty(into batch: inout HistoryBatch, isWhole: Bool, mayWait: Bool = false)
  {
    if isWhole {
      for name in Array(minutes.keys) { flush(name) }
      minutes = minutes.filter { batch.clock.now.wall - $0.value.start < 60 }
      waits = mayWait && numbers.count > 15 ? (waits + 1) % 5 : 0
      if waits == 0 { (batch.numbers, numbers) = (numbers, [:]) }
    }
    batch.entries = entries
    entries = [:]
    isUrgent = false
  }

  /// Call after a whole batch, when the clock has been set.
  package mutating func clockWasSet(correction: Seconds) {
    for index in commands.indices { commands[index].entry.time += correction }
    lastStamp = -.infinity
    minutes = [:]
  }

  private static func text(of state: DeviceState) -> String {
    state == .waiting ? "unknown" : state.text.clipped(to: longestText)
  }

  /// No two entries share a time, so the time gives their order and tells them apart.
  private mutating func stamp(_ time: Seconds) -> Seconds {
    lastStamp = max(time, lastStamp + 1e-5)
    return lastStamp
  }

  private mutating func addAtOnce(_ entry: HistoryEntry, to name: String) {
    entries[name, default: []].append(entry)
    isUrgent = true
  }

  private mutating func addChange(_ entry: HistoryEntry, of device: Device) {
    addChange(entry, of: device.name, isDoor: device.kind == .door)
  }

  private mutating func addChange(_ entry: HistoryEntry, of name: String, isDoor: Bool) {
    var minute = minute(of: name, at: entry.time)
    minute.changes += 1
    minutes[name] = minute
    guard minute.changes <= Self.mostChanges else {
      if entry.kind == .state { overflow[name] = (entry, overflow[name].map { $0.count + 1 } ?? 0) }
      return
    }
    entries[name, default: []].append(entry)
    guard !isUrgent else { return }
    isUrgent =
      isDoor
      ? doorBatches[name, default: FloodLimit(30, within: 300)].admits(at: entry.time)
      : otherBatches.admits(at: entry.time)
  }

  private mutating func add(_ value: Double, of name: String, at time: Seconds) {
    var minute = minute(of: name, at: time)
    var number =
      minute.number ?? NumberSummary(at: minute.start, mean: value, low: value, high: value)
    minute.count += 1
    // Divided first, so that two huge values give a finite mean.
    number.mean += value / minute.count - number.mean / minute.count
    number.low = min(number.low, value)
    number.high = max(number.high, value)
    minute.number = number
    minute.isSaved = false
    minutes[name] = minute
  }

  private mutating func minute(of name: String, at time: Seconds) -> Minute {
    let start = (time / 60).rounded(.down) * 60
    if let minute = minutes[name], minute.start == start { return minute }
    flush(name)
    return Minute(start: start)
  }

  private mutating func flush(_ name: String) {
    if case (var latest, let count)? = overflow.removeValue(forKey: name) {
      if count > 0 {
        latest.message = "after \(count) changes that were left out"
        latest.previous = "unknown"
      }
      entries[name, default: []].append(latest)
    }
    guard var number = minutes[name]?.number, minutes[name]?.isSaved == false else { return }
    if (0.1..<1e9).contains(abs(number.mean)) {
      number.mean = min(max((number.mean * 1e4).rounded() / 1e4, number.low), number.high)
    }
    numbers[name, default: []].append(number)
    minutes[name]?.isSaved = true
  }
}

extension HistoryEntry {
  fileprivate init(_ request: CommandRequest, caller: @autoclosure () -> Caller, at time: Seconds) {
    let words = request.command.label(for: "").split(separator: " ")
    let rest = words.dropFirst().joined(separator: " ")
    self.init(.command, at: time, state: rest.isEmpty ? nil : rest)
    verb = words.first.map(String.init)
    by =
      switch request.initiator {
      case .commandLine: caller()
      case .hub: .hub
      case .dashboard: .dashboard
      case .scene: .scene
      case .rule(let name): .rule(name)
      }
  }
}
