import GarageCore
import TextKit

/// A command that is under way.
package enum Activity: Equatable, Sendable {
  /// A switch or slider has yet to confirm this value.
  case pending(StateValue)
  /// A few words, and the uptime at which the wait ends.
  case busy(String, until: Seconds?)
  /// A scene is at this step, counted from 0.
  case step(Int)
}

/// One device, and what the dashboard keeps about it.
struct Tile {
  static let historyLength = 120

  private(set) var status: DeviceStatus
  /// A numeric sensor's recent values, the oldest first.
  private(set) var history: [Double] = []
  var activity: Activity?
  var hasAlert = false
  var plan: DoorPlan?
  /// How the last command ended.
  var outcome: (code: ExitCode, time: Instant)?
  /// When its link came up.
  var listeningSince: Instant?
  /// Whether it fell silent while we listened, and so expired.
  private(set) var isStale = false

  init(_ status: DeviceStatus) {
    self.status = status
    update(status)
  }

  var device: Device { status.device }
  var title: String { device.title ?? device.name }

  /// The value that the user asked for, or else the current one.
  var value: StateValue? {
    if case .pending(let value) = activity { value } else { status.state.value }
  }

  /// A door that is not shut must stand out from across the room.
  var needsAttention: Bool {
    device.kind == .door && status.doorState.isKnown && status.doorState != .closed
  }

  var step: Int? {
    if case .step(let place) = activity { place } else { nil }
  }

  mutating func update(_ news: DeviceStatus) {
    if news.state != status.state {
      isStale = news.state == .unknown && news.device.expireAfter != nil
      if news.state.value != nil, outcome?.code != .done { outcome = nil }
    }
    status = news
    guard news.device.kind == .sensor, let number = news.state.value?.number,
      // Every reconnection brings the retained value again.
      news.origin != .retained || number != history.last
    else { return }
    if history.count == Self.historyLength { history.removeFirst() }
    history.append(number)
  }

  mutating func prefill(_ earlier: [Double]) {
    history = (earlier + history).suffix(Self.historyLength)
  }

  mutating func noteConnection(at now: Instant) { (listeningSince, isStale) = (now, false) }
}

/// A slider's value that is not sent yet, since it may move again.
struct Slide {
  static let delay: Seconds = 0.1

  let device: Device
  let value: Double
  let due: Seconds
}
