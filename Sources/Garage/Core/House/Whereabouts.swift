import TextKit

/// Where a door is, by its end switches and its position, and which way it last set off.
struct Whereabouts {
  struct EndSwitch {
    /// A known nil is a reading that failed.
    var isOn = Knowledge<Bool?>.nothing
    var origin = Origin.retained
    /// The uptime at which it last spoke.
    var heard = -Seconds.infinity
  }

  /// The one at the top comes first.
  var switches: [EndSwitch] = []
  /// From 0 to 100. A known nil is a reading that failed.
  var position = Knowledge<Double?>.nothing
  /// A movement that no switch or position has yet shown the end of.
  private(set) var heading: (way: DoorState, since: Seconds)?
  var travelTime: Seconds

  init(of door: Door?) {
    travelTime = door?.travelTime ?? 0
    if case .endSwitches(let all)? = door?.sense { switches = all.map { _ in EndSwitch() } }
  }

  private var percent: Double? { position.value.flatMap { $0 } }
  private var isMidway: Bool { percent.map { $0 > 0 && $0 < 100 } ?? false }

  /// The position, unless the door has moved since.
  var currentPosition: Double? { heading == nil || !switches.isEmpty ? percent : nil }

  /// What the switches say together. It is as weak as the weaker of them.
  var switchWord: Knowledge<Tracker.Word> {
    let evidence = switches.compactMap(\.isOn.evidence)
    guard evidence.count == switches.count, let weakest = evidence.min() else {
      let isUnheard = switches.allSatisfy { $0.isOn.evidence != nil || $0.isOn == .nothing }
      return isUnheard ? .nothing : .doubted(nil)
    }
    let levels = switches.map { $0.isOn.value.flatMap { $0 } }
    let state = Self.states.first { self.levels(in: $0) == levels }
    return .known(state.map { .state(.door($0)) } ?? .noState, weakest)
  }

  private static let states: [DoorState] = [.open, .closed, .stopped]

  /// What each switch says of a door in this state.
  func levels(in state: DoorState) -> [Bool?] {
    Array([state == .open, state == .closed].prefix(switches.count))
  }

  /// The uptime at which a door that has left an end switch no longer counts as moving.
  var movementEnd: Seconds {
    switches.isEmpty ? .infinity : (heading?.since ?? .infinity) + travelTime
  }

  /// The state to show, given what the door's sources say.
  func refine(_ said: DoorState, at now: Seconds) -> DoorState {
    guard switches.isEmpty else {
      let isOffBoth = !levels(in: said).contains(true)
      return isOffBoth && now < movementEnd ? heading?.way ?? said : said
    }
    if said == .open, isMidway { return .stopped }
    guard said == .stopped, let currentPosition, !isMidway else { return said }
    return currentPosition == 0 ? .closed : .open
  }

  /// Whether a position that has just come live says where the door is now. One midway after `open`
  /// waits for the state that follows it, since the door may be setting off.
  func settles(_ said: DoorState) -> Bool { said != .open || !isMidway || heading != nil }

  mutating func setOff(_ way: DoorState, at now: Seconds) { heading = (way, now) }

  mutating func forgetMovement() { heading = nil }

  /// A position has come while the door says `said`. One at the end that it is leaving is no news.
  mutating func notePosition(while said: DoorState?) {
    let start: Double? = said == .opening ? 0 : said == .closing ? 100 : nil
    if switches.isEmpty, start == nil || start != percent { heading = nil }
  }

  mutating func lapseSwitches() {
    for index in switches.indices { switches[index].isOn.lapse() }
    if !switches.isEmpty { heading = nil }
  }
}
