import TextKit

package enum DoorState: String, CaseIterable, Sendable {
  case open, closed, opening, closing, stopped, unknown, offline

  package var isKnown: Bool { self != .unknown && self != .offline }
  package var isMoving: Bool { self == .opening || self == .closing }
  package var isAtAnEnd: Bool { self == .open || self == .closed }
}

/// What qualifies a door's state.
package struct DoorMarks: OptionSet, Sendable {
  package let rawValue: UInt8

  package init(rawValue: UInt8) { self.rawValue = rawValue }

  package static let obstructed: DoorMarks = DoorMarks(rawValue: 1)
  /// It has reported movement for longer than it takes.
  package static let stuck: DoorMarks = DoorMarks(rawValue: 2)
}

/// How a door reports, and how it is moved.
package struct Door: Equatable, Sendable {
  /// Where commands go. Its topic is also the key of the door's lock and note.
  package struct Actuator: Equatable, Sendable {
    package var topic: Topic
    package var payloads: [DoorVerb: Payload]
    /// Set if its make is known.
    package var rules: PressRules?
    /// Set if other doors take their commands on the same topic.
    package var board: Board?

    package init(topic: Topic, payloads: [DoorVerb: Payload]) {
      self.topic = topic
      self.payloads = payloads
    }

    /// How long a press holds the button down, where that is known.
    var pressTime: Seconds {
      if case .pulse(let time) = payloads[.trigger] { time } else { 0 }
    }
  }

  /// A door's place among the doors that share its command topic.
  package struct Board: Equatable, Sendable {
    /// Tells this door from the others, whatever it is called.
    package let key: String
    private let ownPayloads: Set<Payload>
    /// The commands of every door here. The doors share one copy, and one hash of it.
    private let allPayloads: Set<Payload>
    private let digest: Int

    /// One place for each door, given its key and its commands.
    package static func places(for doors: [(key: String, payloads: Set<Payload>)]) -> [Board] {
      let all = Set(doors.lazy.flatMap(\.payloads))
      let digest = all.hashValue
      return doors.map {
        Board(key: $0.key, ownPayloads: $0.payloads, allPayloads: all, digest: digest)
      }
    }

    func isForAnotherDoor(_ payload: Payload) -> Bool {
      allPayloads.contains(payload) && !ownPayloads.contains(payload)
    }

    package static func == (left: Board, right: Board) -> Bool {
      left.key == right.key && left.digest == right.digest && left.ownPayloads == right.ownPayloads
    }
  }

  /// A buzzer or light that goes off `delay` before each close.
  package struct CloseWarning: Equatable, Sendable {
    package var signal: Publication
    package var delay: Seconds
    /// Ends the signal once the command is over.
    package var end: Publication?

    package init(signal: Publication, delay: Seconds) {
      self.signal = signal
      self.delay = delay
    }
  }

  package var actuator: Actuator?
  package var states: PayloadMap<DoorState> = PayloadMap(
    DoorState.allCases.filter(\.isKnown).map { ($0.rawValue, $0) })
  /// Whether its config names words for movement, so that `open` means at rest.
  package var reportsMovement: Bool = false
  /// Its own, and those of its other names. So are the warnings.
  package var obstructions: [Indicator] = []
  /// From 0 to 100, for a controller that calls a halt midway `open`.
  package var position: Source?
  /// Whether `close` can only ever close it. Otherwise any command may be the same push button.
  package var isDirectional: Bool = false
  package var travelTime: Seconds = 25
  package var settleTime: Seconds = 2
  package var closeWarnings: [CloseWarning] = []

  package init(actuator: Actuator? = nil) { self.actuator = actuator }

  /// How long a close is announced. Nil without a warning.
  package var warningTime: Seconds? { closeWarnings.map(\.delay).max() }
}
