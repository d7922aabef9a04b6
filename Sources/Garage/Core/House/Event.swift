import TextKit

/// Something that happened, for views, the log and alerts.
package enum Event: Equatable, Sendable {
  case state(Report)
  /// A door has said `opening` or `closing` for longer than its travel time.
  case stuck(DeviceStatus)
  /// Somebody, perhaps we, published to a door's command topic.
  case command(Device, Message)
  /// It was not this user's garagectl that did so, and the door will take it as a press.
  case foreignPress(Device, Message)
  case connection(LinkID, LinkState)
  case warning(String)
  /// An alert, a reminder or an all-clear.
  case alert(Notice)
}

/// A device's status after news of it.
package struct Report: Equatable, Sendable {
  package var status: DeviceStatus
  package var previous: DeviceState
  /// The last known state before this, across outages and runs.
  package var previousValue: String?

  package init(_ status: DeviceStatus, previous: DeviceState, previousValue: String? = nil) {
    self.status = status
    self.previous = previous
    self.previousValue = previousValue
  }

  package var isRepeat: Bool { status.state == previous }

  /// Whether the device has said this just now.
  package var isLive: Bool {
    if case .live = status.origin { true } else { false }
  }
}

package enum LinkState: Equatable, Sendable {
  case connecting
  /// Connected and subscribed.
  case up
  /// `retry` is the uptime of the next attempt, if there is to be one.
  case down(reason: String, retry: Seconds?)

  package var name: String {
    switch self {
    case .connecting: "connecting"
    case .up: "up"
    case .down: "down"
    }
  }
}
