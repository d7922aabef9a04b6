import TextKit

/// One command that went out to a door, and what the door has shown since.
package struct Press: Equatable, Sendable {
  package enum Author: Equatable, Sendable {
    /// A garagectl of this user.
    case us
    /// A garagectl elsewhere, as its lease says.
    case machine(String, LeaseTopic)
    case stranger
  }

  package enum Verdict: Equatable, Sendable {
    case confirmed
    case failed(DoorFailure)
  }

  package enum Progress: Equatable, Sendable {
    /// The door has shown nothing yet.
    case sent
    case left
    /// A waiting command has seen the door where it may come to rest.
    case arrived(Instant)
    /// The door may still be moving.
    case judged(Verdict)
    /// The door has come to rest.
    case settled(Verdict?)
  }

  /// What the door had said when it was pressed.
  package struct Origin: Equatable, Sendable {
    package var state: DoorState
    /// How long before; nil if it was only retained.
    package var age: Seconds?
    /// Only where a change of that alone shows movement.
    package var position: Double?

    package init(state: DoorState, age: Seconds?, position: Double? = nil) {
      self.state = state
      self.age = age
      self.position = position
    }
  }

  package var id: String
  package var author: Author
  package var verb: DoorVerb
  package var time: Instant
  package var travelTime: Seconds
  package var origin: Origin
  /// The position that it is to reach, if that is not simply an end.
  package var position: Double?
  package var progress: Progress = .sent

  package init(
    id: String, by author: Author = .us, verb: DoorVerb, time: Instant, travelTime: Seconds,
    from observation: DoorObservation
  ) {
    self.id = id
    self.author = author
    self.verb = verb
    self.time = time
    self.travelTime = travelTime
    origin = Origin(state: observation.state, age: observation.heard.map { time.uptime - $0 })
  }

  package var sender: (machine: String, topic: LeaseTopic)? {
    if case .machine(let name, let topic) = author { (name, topic) } else { nil }
  }

  /// The id of the command that sent it, which is the same on every machine.
  package var commandID: String { sender?.topic.commandID ?? id }

  package var verdict: Verdict? {
    switch progress {
    case .sent, .left, .arrived: nil
    case .judged(let verdict): verdict
    case .settled(let verdict): verdict
    }
  }

  package var failure: DoorFailure? {
    if case .failed(let failure)? = verdict { failure } else { nil }
  }
  var isSettled: Bool { if case .settled = progress { true } else { false } }
  var hasLeft: Bool { progress != .sent && failure != .ignored }

  /// The uptime at which it lets go of the door.
  package var end: Seconds { time.uptime + travelTime }

  func holdsDoor(at now: Instant) -> Bool { !isSettled && now.uptime < end }

  /// Whether a door that sets off now does so later than its travel time allows for.
  func isOverdue(at now: Instant) -> Bool { time.age(at: now) > 0.5 }
}
