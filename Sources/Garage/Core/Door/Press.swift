import TextKit

/// One command that went out to a door, and what the door has shown since.
package struct Press: Equatable, Sendable {
  /// Starts the id of somebody else's press.
  static let foreign = "seen-"
  /// Starts the id of a movement that no command is known to have begun.
  static let unpressed = "moved-"

  package var id: String
  package var verb: DoorVerb
  package var time: Instant
  package var travelTime: Seconds
  /// The state that it was sent from.
  package var origin: DoorState
  package var hasLeft: Bool = false
  /// Whether the door has said `opening` or `closing` since. One reed switch never does.
  package var wasMoving: Bool = false
  /// When a waiting command first saw the door where it may come to rest.
  package var reached: Instant?
  package var isAtRest: Bool = false
  package var isConfirmed: Bool = false
  package var failure: DoorFailure?

  package init(id: String, verb: DoorVerb, time: Instant, travelTime: Seconds, origin: DoorState) {
    self.id = id
    self.verb = verb
    self.time = time
    self.travelTime = travelTime
    self.origin = origin
  }

  /// Whether a garagectl of this user sent it.
  var isOurs: Bool { !id.hasPrefix(Self.foreign) && !id.hasPrefix(Self.unpressed) }

  /// A stop that went to a door whose state cannot show that it has stopped.
  var isBlindStop: Bool { verb == .stop && isAtRest && !hasLeft }

  /// The uptime at which the door stops counting as moving.
  package var end: Seconds { time.uptime + travelTime }

  package func countsAsMoving(at now: Instant) -> Bool { !isAtRest && now.uptime < end }

  /// Whether a door that sets off now does so later than its travel time allows for.
  func isOverdue(at now: Instant) -> Bool { time.age(at: now) > 0.5 }

  /// `state`, or `unknown` if it may be older than what others have seen since. `heard` is nil for a
  /// retained state: the one that the door was sent from may never have been replaced.
  func trusting(_ state: DoorState, heard: Seconds?) -> DoorState {
    let hasChanged = origin.isKnown && state != origin
    // Only our own press is noted before the door moves.
    let isNews = heard.map { $0 >= time.uptime || (hasChanged && !isOurs) } ?? hasChanged
    return isNews || (state == origin && !hasLeft) ? state : .unknown
  }

  package mutating func witness(_ state: DoorState) {
    guard state.isKnown else { return }
    hasLeft = hasLeft || state != origin
    wasMoving = wasMoving || (hasLeft && state.isMoving)
  }

  /// Whether settling in `state` would show that the door is at rest.
  package func mayRest(in state: DoorState) -> Bool {
    guard hasLeft else { return false }
    if verb == .stop { return state.isKnown && !state.isMoving }
    return (verb == .close && state == .closed) || (wasMoving && state.isAtAnEnd)
  }

  /// Whether settling in `state` would confirm the command.
  func isFulfilled(by state: DoorState, at now: Instant) -> Bool {
    if verb == .stop { return mayRest(in: state) }
    return state == verb.target && (hasLeft || now.uptime >= end)
  }

  /// What went wrong, should the door settle in `state`.
  func failure(in state: DoorState) -> DoorFailure? {
    guard hasLeft || state != origin else { return nil }
    if state == .offline { return .wentOffline }
    guard let opposite = verb.opposite else { return nil }
    if state == .stopped { return .stopped }
    return state == opposite.target || state == opposite.movement ? .reversed : nil
  }
}
