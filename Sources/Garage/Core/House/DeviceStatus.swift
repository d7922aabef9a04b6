import TextKit

/// Where a current reading came from. A saved one is a `SavedReading`, and never current.
package enum Origin: Equatable, Sendable {
  case live(Instant)
  /// It has no known age.
  case retained
  case watcher(updated: Instant?)

  package var updated: Instant? {
    switch self {
    case .live(let time): time
    case .retained: nil
    case .watcher(let time): time
    }
  }
}

/// All that is known of a device at one moment.
package struct DeviceStatus: Equatable, Sendable {
  package var device: Device
  package var state: DeviceState
  /// Nil without a current state.
  package var origin: Origin?
  /// Nil until an availability topic has spoken.
  package var isOnline: Bool?
  /// When the current state was first seen.
  package var since: Instant?
  /// Whether the change itself was seen. If not, the state may be much older than `since`.
  package var isSinceExact: Bool = false
  /// The last state of a device that has no current one.
  package var last: SavedReading?
  /// A door's newest report, even if it lacks a witness or the door may have died since.
  var lastReport: DoorState?
  /// Whether something is in a door's way. Nil unless its obstruction sensors have said.
  package var obstruction: Bool?
  /// A door that has reported movement for longer than it takes.
  package var isStuck: Bool = false
  /// How far open a door is, from 0 to 100, if it has said so since it last moved.
  package var position: Double?
  /// What a door's sensors say of their own reports, such as that one was not understood.
  var ownMarks: DoorMarks = []
  package var settings: ControllerSettings = ControllerSettings()
  /// Why a device that has reported has no state all the same.
  var fault: String?
  /// The values of an online agent's controls, by name.
  package var controls: [String: String] = [:]

  package init(_ device: Device, _ state: DeviceState, origin: Origin? = nil) {
    self.device = device
    self.state = state
    self.origin = origin
  }

  package var name: String { device.name }
  package var isObstructed: Bool { obstruction == true }
  package var doorState: DoorState {
    if case .known(.door(let state)) = state { return state }
    return state == .offline ? .offline : .unknown
  }

  package var marks: DoorMarks {
    (isObstructed ? DoorMarks.obstructed : []).union(isStuck ? .stuck : [])
      .union(device.door?.sense.marks(of: doorState) ?? []).union(ownMarks)
      .union(settings.marks(of: doorState))
  }

  package var observation: DoorObservation {
    var seen = DoorObservation(doorState, marks, position: position, heard: origin?.updated?.uptime)
    (seen.settings, seen.lastReport) = (settings, lastReport)
    return seen
  }

  /// Whether a door's controller measures nothing, or it is taken for closed only because it is not
  /// at the top.
  package var isAssumed: Bool {
    marks.contains(.assumed) && (doorState == .closed || !marks.contains(.inferred))
  }

  /// Whether it reads `closed` on an assumption that its owner has not accepted.
  package var isOnlyAssumedClosed: Bool {
    doorState == .closed && isAssumed && device.door?.assumesClosed == false
  }

  /// Whether the state has held for `duration`; nil if nobody looked for long enough to tell.
  package func hasHeld(for duration: Seconds, at now: Instant) -> Bool? {
    guard let since else { return nil }
    return since.age(at: now) >= duration ? true : (isSinceExact ? false : nil)
  }
}
