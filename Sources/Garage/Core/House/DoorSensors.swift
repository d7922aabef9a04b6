import TextKit

/// A door's switch at the top, and the one at the bottom if it has two.
struct EndSwitches {
  struct Switch {
    /// A known nil is a reading that failed.
    var isOn = Knowledge<Bool?>.nothing
    var origin = Origin.retained
    /// The uptime at which it last spoke.
    var heard = -Seconds.infinity
  }

  /// The one at the top comes first.
  var all: [Switch]

  init?(of door: Door?) {
    guard case .endSwitches(let words)? = door?.sense else { return nil }
    all = words.map { _ in Switch() }
  }

  /// What they say together. It is as weak as the weaker of them.
  var word: Knowledge<Tracker.Word> {
    let evidence = all.compactMap(\.isOn.evidence)
    guard evidence.count == all.count, let weakest = evidence.min() else {
      let isUnheard = all.allSatisfy { $0.isOn.evidence != nil || $0.isOn == .nothing }
      return isUnheard ? .nothing : .doubted(nil)
    }
    let levels = all.map { $0.isOn.value.flatMap { $0 } }
    let state = [DoorState.open, .closed, .stopped].first { self.levels(in: $0) == levels }
    return .known(state.map { .state(.door($0)) } ?? .noState, weakest)
  }

  private func levels(in state: DoorState) -> [Bool?] {
    Array([state == .open, state == .closed].prefix(all.count))
  }

  mutating func update(_ edit: (inout Knowledge<Bool?>) -> Void) {
    for index in all.indices { edit(&all[index].isOn) }
  }
}

/// How far open a door has said that it is.
struct Gauge {
  /// From 0 to 100. A known nil is a reading that failed.
  var position = Knowledge<Double?>.nothing
  /// Whether the door has said since that it is moving.
  var isOutdated = false

  private var percent: Double? { position.value.flatMap { $0 } }
  private var isMidway: Bool { percent.map { $0 > 0 && $0 < 100 } ?? false }
  var current: Double? { isOutdated ? nil : percent }

  /// The state to show, given what the door says in words.
  func refine(_ said: DoorState) -> DoorState {
    if said == .open, isMidway { return .stopped }
    guard said == .stopped, let current, !isMidway else { return said }
    return current == 0 ? .closed : .open
  }

  /// Whether a position that has just come live says where the door is now. One midway after `open`
  /// waits for the state that follows it, since the door may be setting off.
  func settles(_ said: DoorState) -> Bool { said != .open || !isMidway || isOutdated }

  /// A position has come while the door says `said`. One at the end that it is leaving is no news.
  mutating func notePosition(while said: DoorState?) {
    let start: Double? = said == .opening ? 0 : said == .closing ? 100 : nil
    if start == nil || start != percent { isOutdated = false }
  }
}
