import TextKit

package enum DoorState: String, CaseIterable, Sendable {
  case open, closed, opening, closing, stopped, unknown, offline

  package var isKnown: Bool { self != .unknown && self != .offline }
  package var isMoving: Bool { self == .opening || self == .closing }
  package var isAtAnEnd: Bool { self == .open || self == .closed }
}

/// How a door reports, and how it is moved.
package struct Door: Equatable, Sendable {
  /// Where commands go. Its topic is also the key of the door's lock and note.
  package struct Actuator: Equatable, Sendable {
    package var topic: Topic
    package var payloads: [DoorVerb: Payload]

    package init(topic: Topic, payloads: [DoorVerb: Payload]) {
      self.topic = topic
      self.payloads = payloads
    }

    /// How long a press holds the button down, where that is known.
    var pressTime: Seconds {
      if case .pulse(let time) = payloads[.trigger] { time } else { 0 }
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
  package var obstruction: Indicator?
  /// From 0 to 100, for a controller that calls a halt midway `open`.
  package var position: Source?
  /// Whether `close` can only ever close it. Otherwise any command may be the same push button.
  package var isDirectional: Bool = false
  package var travelTime: Seconds = 25
  package var settleTime: Seconds = 2
  package var closeWarning: CloseWarning?

  package init(actuator: Actuator? = nil) { self.actuator = actuator }
}
