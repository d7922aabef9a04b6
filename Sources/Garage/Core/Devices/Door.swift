import TextKit

package enum DoorState: String, CaseIterable, Sendable {
  case open, closed, opening, closing, stopped, unknown, offline

  package var isKnown: Bool { self != .unknown && self != .offline }
  package var isMoving: Bool { self == .opening || self == .closing }
  package var isAtAnEnd: Bool { self == .open || self == .closed }
}

/// How a door reports, and how it is moved.
package struct Door: Equatable, Sendable {
  /// A buzzer or light that goes off `delay` before each close.
  package struct CloseWarning: Equatable, Sendable {
    /// Time enough to get clear.
    package static let shortest: Seconds = 5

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
  package var sense: DoorSense = .words
  package var states: PayloadMap<DoorState> = PayloadMap(
    DoorState.allCases.filter(\.isKnown).map { ($0.rawValue, $0) })
  /// Whether its config names words for movement, so that `open` means at rest.
  package var reportsMovement: Bool = false
  /// Where its one sensor is, if its config says so. That wins over what its controller says.
  package var ownSensing: Sensing?
  /// Says whether its controller has the state from the opener. If not, it looks at the top.
  package var openerLink: Indicator?
  /// Its own, and those of its other names. So are the warnings.
  package var obstructions: [Indicator] = []
  /// For each of its other names that has other sensors, whether those say that it is closed.
  package var otherSensors: [[Indicator]] = []
  package var position: PositionGauge?
  /// Whether `close` can only ever close it. Otherwise any command may be the same push button.
  package var isDirectional: Bool = false
  /// Whether its owner accepts a `closed` that nothing has measured.
  package var assumesClosed: Bool = false
  package var travelTime: Seconds = 25
  package var settleTime: Seconds = 2
  package var closeWarnings: [CloseWarning] = []
  /// Whether its make sounds an alarm before each close.
  package var warnsItself: Bool = false

  package init(actuator: Actuator? = nil) { self.actuator = actuator }

  /// How long a close is announced. Nil without a warning.
  package var warningTime: Seconds? { closeWarnings.map(\.delay).max() }
}
