import TextKit

/// Something that happened. Observers get these in one order; see `EventQueue`.
package enum Event: Equatable, Sendable {
  case state(Report)
  /// A door has said `opening` or `closing` for longer than its travel time.
  indirect case stuck(DeviceStatus)
  /// Somebody, perhaps we, published to a door's command topic, or pressed it another way.
  indirect case commandHeard(Device, Message)
  /// It was not this user's garagectl that did so, and the door will take it as a press.
  indirect case foreignPress(Device, Message)
  /// A garagectl on another machine has pressed, as its lease says. One process here gets this.
  indirect case leasedPress(Device, DoorVerb, machine: String)
  /// The lease's records for the relay with this key have changed, or else its connection has.
  case leaseChanged(key: String?)
  /// A hold of the door with this name has begun or ended.
  case holdChanged(String)
  case connection(LinkID, LinkState)
  /// The link has sent all that it retains.
  case caughtUp(LinkID)
  case received(Message)
  case sent(Publication)
  /// `device` is the name of the one that it is about.
  case warning(String, device: String? = nil)
  /// An alert, a reminder or an all-clear.
  indirect case alert(Notice)
  /// This process is the one that delivers the notice.
  indirect case delivering(Notice)
  case deliveryFailed(String)
  /// Only the leading watcher gets this.
  indirect case noticeOutcome(NoticeOutcome)
  /// A command of this process has reached a stage.
  indirect case command(CommandRequest, CommandStage)
  /// A read could not reach a link, for this reason.
  case readFailed(String)
  /// What the user must do to let a command go on.
  case prompt(String)
  /// A changed config is in force.
  case reloaded

  /// Whether it is only a message on the wire. What that means comes as another event.
  package var isTraffic: Bool {
    switch self {
    case .received, .sent: true
    default: false
    }
  }

  /// The new status of the device that it is about.
  package var status: DeviceStatus? {
    switch self {
    case .state(let report): report.status
    case .stuck(let status): status
    default: nil
    }
  }
}

/// A device's status after a message or an expiry. It is a class because every observer gets it, and
/// copying it would be an eighth of a flood's time.
package final class Report: Equatable, Sendable {
  package let status: DeviceStatus
  package let previous: DeviceState
  /// The last known state before this, across outages and runs.
  package let previousValue: String?
  /// What the device said before, on this connection, if it has changed while we listened. Nil if
  /// this report is the first, or only corrects a retained state.
  package let changedFrom: StateValue?
  /// Whether a live message has given the state just now, changed or not.
  package let isHeardLive: Bool

  package init(
    _ status: DeviceStatus, previous: DeviceState, previousValue: String? = nil,
    changedFrom: StateValue? = nil, isHeardLive: Bool = false
  ) {
    self.status = status
    self.previous = previous
    self.previousValue = previousValue
    self.changedFrom = changedFrom
    self.isHeardLive = isHeardLive
  }

  package static func == (left: Report, right: Report) -> Bool {
    (left.status, left.previous, left.previousValue, left.changedFrom, left.isHeardLive)
      == (right.status, right.previous, right.previousValue, right.changedFrom, right.isHeardLive)
  }

  package var isRepeat: Bool { status.state == previous }

  /// Whether a sensor for which each message is news has spoken.
  package var isEvent: Bool { isHeardLive && status.device.sensor?.isEvent == true }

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
