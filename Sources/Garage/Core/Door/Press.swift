import TextKit

/// One command that went out to a door, and what the door has shown since.
package struct Press: Equatable, Sendable {
  /// The other machine that sent it, as its lease says.
  package struct Sender: Equatable, Sendable {
    let machine: String
    let topic: LeaseTopic
    /// Whether only the record says that the door moves, so that this ends with it.
    var isOnlyEvidence: Bool
  }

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
  /// How long ago the door had said that; nil if it was only retained.
  package var originAge: Seconds?
  /// The position that it was sent from, where a change of that alone shows movement.
  package var originPosition: Double?
  /// The position that it is to reach, if that is not simply an end.
  package var position: Double?
  package var hasLeft: Bool = false
  /// Whether the door has said `opening` or `closing` since. One reed switch never does.
  package var wasMoving: Bool = false
  /// When a waiting command first saw the door where it may come to rest.
  package var reached: Instant?
  package var isAtRest: Bool = false
  package var isConfirmed: Bool = false
  package var failure: DoorFailure?
  package var sender: Sender?

  package init(id: String, verb: DoorVerb, time: Instant, travelTime: Seconds, origin: DoorState) {
    self.id = id
    self.verb = verb
    self.time = time
    self.travelTime = travelTime
    self.origin = origin
  }

  /// Whether a garagectl of this user sent it.
  var isOurs: Bool { !id.hasPrefix(Self.foreign) && !id.hasPrefix(Self.unpressed) }

  /// The id of the command that sent it, which is the same on every machine.
  var commandID: String { sender?.topic.commandID ?? id }

  /// Whether rule 5 counts it if it fails. Of another machine's, we must have seen the door move.
  var isCountedClose: Bool { verb == .close && (isOurs || (sender != nil && hasLeft)) }

  /// A stop that went to a door whose state cannot show that it has stopped.
  var isBlindStop: Bool { verb == .stop && isAtRest && !hasLeft }

  /// The uptime at which the door stops counting as moving.
  package var end: Seconds { time.uptime + travelTime }

  package func countsAsMoving(at now: Instant) -> Bool { !isAtRest && now.uptime < end }

  /// Whether a door that sets off now does so later than its travel time allows for.
  func isOverdue(at now: Instant) -> Bool { time.age(at: now) > 0.5 }

  /// `sight`, or an unknown one if it may be older than what others have seen since. The retained
  /// state that the door was sent from may never have been replaced.
  func trusting(_ sight: DoorSight) -> DoorSight {
    let hasChanged = origin.isKnown && isAway(sight)
    // Only our own press is noted before the door moves.
    let isNews = sight.heard.map { $0 >= time.uptime || (hasChanged && !isOurs) } ?? hasChanged
    return isNews || !(isAway(sight) || hasLeft) ? sight : DoorSight(.unknown)
  }

  package mutating func witness(_ sight: DoorSight) {
    guard sight.state.isKnown else { return }
    hasLeft = hasLeft || isAway(sight)
    wasMoving = wasMoving || (hasLeft && (sight.state.isMoving || sight.isSomewhereBetween))
  }

  /// Whether settling there would show that the door is at rest.
  package func mayRest(in sight: DoorSight) -> Bool {
    let state = sight.state
    guard hasLeft, !sight.marks.contains(.assumed) else { return false }
    if sight.marks.contains(.atSwitch) || position.map(sight.isNear) == true { return true }
    if verb == .stop { return state.isKnown && !state.isMoving && !sight.isSomewhereBetween }
    // A close from an unknown state may have found the door closed, and be about to open it.
    return (verb == .close && state == .closed && origin.isKnown) || (wasMoving && state.isAtAnEnd)
  }

  /// Whether `sight` may be older than the state that this was sent from. Some devices retain only
  /// some of their states, so an earlier one stays in the broker's store.
  func mayPredate(_ sight: DoorSight) -> Bool { sight.heard == nil && originAge != nil }

  /// Whether settling there would confirm the command.
  func isFulfilled(by sight: DoorSight, at now: Instant) -> Bool {
    if verb == .stop { return mayRest(in: sight) }
    // A switch at the top can only show that the door has not come back.
    if verb == .close, position == nil, sight.marks.contains([.assumed, .inferred]) {
      return now.uptime >= end
    }
    let isThere = position.map(sight.isNear) ?? (sight.state == verb.target)
    return isThere && (hasLeft || now.uptime >= end)
  }

  /// What went wrong, should the door settle there.
  func failure(in sight: DoorSight) -> DoorFailure? {
    let state = sight.state
    guard hasLeft || isAway(sight) else { return nil }
    if state == .offline { return .wentOffline }
    guard let opposite = verb.opposite else { return nil }
    if let position {
      // From an unknown position, either way may be right.
      return originPosition != nil && state == opposite.movement && !sight.isNear(position)
        ? .reversed : nil
    }
    if state == .stopped { return sight.isSomewhereBetween ? nil : .stopped }
    return state == opposite.target || state == opposite.movement ? .reversed : nil
  }

  /// Whether the door is no longer where it was sent from.
  private func isAway(_ sight: DoorSight) -> Bool {
    guard sight.state == origin else { return true }
    guard let originPosition, let now = sight.position else { return false }
    return now != originPosition
  }
}
