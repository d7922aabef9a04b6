import GarageCore
import TextKit

/// What the present state says of a rule's condition.
enum Verdict: Equatable {
  /// It has held since `since`, but counts only once it has lasted for `grace`.
  case holds(since: Instant, grace: Seconds = 0)
  /// It does not hold. An alert that went out is cleared if that lasts for `settling`.
  case fails(settling: Seconds)
  /// A door on its way neither starts nor ends being left open.
  case passing
  /// It will hold from this uptime, unless the device speaks first.
  case silent(until: Seconds)
  /// There is no current state, so the last verdict stands.
  case blind
}

/// When each link last came up or went down. One that is on its first attempt is in neither.
struct LinkTimes {
  private(set) var up: [LinkID: Instant] = [:]
  private(set) var down: [LinkID: (since: Instant, reason: String)] = [:]

  mutating func note(_ state: LinkState, of link: LinkID, at now: Instant) {
    switch state {
    case .connecting: up[link] = nil
    case .up: (up[link], down[link]) = (now, nil)
    case .down(let reason, _): (up[link], down[link]) = (nil, (down[link]?.since ?? now, reason))
    }
  }

  /// Since when all that `device` needs has been up.
  func upSince(for device: Device) -> Instant? {
    let times = device.links.map { up[$0] }
    return times.contains(nil) ? nil : times.compactMap { $0 }.max { $0.uptime < $1.uptime }
  }
}

extension AlertRule {
  /// A contact that bounces must not give an all-clear at each bounce.
  private static let settling: Seconds = 1
  /// A number that has stayed just inside its limit for this long is clear after all.
  private static let nearLimitSettling: Seconds = 15 * 60

  func verdict(on status: DeviceStatus?, links: LinkTimes, at now: Instant) -> Verdict {
    if trigger == .brokerAway {
      if let outage = links.down[.broker] { return .holds(since: outage.since) }
      return links.up[.broker] == nil ? .passing : .fails(settling: Self.settling)
    }
    guard let status else { return .blind }
    let fails = Verdict.fails(settling: max(Self.settling, status.device.door?.settleTime ?? 0))
    let since = status.since ?? now
    switch (trigger, status.state.value) {
    case (.away, nil): return absence(of: status, links: links, at: now)
    case (.state(let text), let value):
      let word = StateWord(checked: text, of: status.device)
      if word.describes(status) {
        if word.isTrouble, text != StateWord.assumedClosed { return .holds(since: now) }
        // Every connection starts with a moment of not knowing.
        return value == nil
          ? .holds(since: now, grace: 5) : .holds(since: since, grace: status.grace)
      }
      if value == nil { return text == DeviceState.unknown.text ? .passing : .blind }
      return text == DoorState.open.rawValue && status.doorState.isMoving ? .passing : fails
    case (.limits(let limits), let value?):
      guard let number = value.number else { return .blind }
      if limits.breach(by: number) != nil { return .holds(since: since) }
      return .fails(settling: limits.isWellInside(number) ? 0 : Self.nearLimitSettling)
    case (_, nil): return .blind
    case (_, _?): return fails
    }
  }

  private func absence(of status: DeviceStatus, links: LinkTimes, at now: Instant) -> Verdict {
    let device = status.device
    if status.state == .offline { return .holds(since: now) }
    if device.links.contains(where: { !$0.has(.brokered) && links.down[$0] != nil }) {
      return .holds(since: now)
    }
    // Without the broker, nothing is known of the devices behind it.
    guard let connected = links.upSince(for: device) else { return .passing }
    if let limit = device.expireAfter {
      let heard = max(connected.uptime, status.last?.updated?.uptime ?? 0)
      return now.uptime >= heard + limit ? .holds(since: now) : .silent(until: heard + limit)
    }
    return status.isOnline == true ? .fails(settling: Self.settling) : .passing
  }
}

extension DeviceStatus {
  /// How long this state must last to be believed. Some controllers say `stopped` for a second
  /// with the door shut.
  var grace: Seconds {
    guard let door = device.door, doorState == .stopped else { return 0 }
    return max(2, door.settleTime)
  }
}
