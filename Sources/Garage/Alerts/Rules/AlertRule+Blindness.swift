import GarageCore
import TextKit

extension AlertRule {
  /// The rule that tells when this one is blind.
  package var lookout: AlertRule? {
    guard let blindTime, trigger != .brokerAway else { return nil }
    var lookout = AlertRule(device: device, .blind, notify: notifiers)
    (lookout.givenName, lookout.delay) = (name, blindTime)
    lookout.place = origin ?? ""
    lookout.priority = min(priority ?? .default, .default)
    return lookout
  }

  /// What an entry that can never be true is to tell.
  package func noticeOfFlaw(at now: Instant) -> Notice? {
    guard let flaw else { return nil }
    var notice = Notice(
      .blind, alert: name, name: device, state: "never",
      message: "the alert \(name) can never go out: \(flaw)", time: now)
    (notice.notifiers, notice.condition) = (notifiers, "never")
    return notice
  }

  /// Whether its condition could hold without our knowing.
  func isBlind(to status: DeviceStatus, links: LinkTimes) -> Bool {
    let device = status.device
    if trigger == .away {
      return device.links.contains { $0.has(.brokered) && links.up[$0] == nil }
    }
    if let value = status.state.value {
      if case .limits = trigger { return value.number == nil }
      guard case .state(let word) = trigger, pace == .steady else { return false }
      if word == StateWord.obstructed, status.marks.contains(.unclear) {
        return !status.isObstructed
      }
      return status.isOffItsMap && !value.matches(word)
    }
    if trigger == .state(status.state.text) { return false }
    if status.state == .offline || links.upSince(for: device) == nil { return true }
    // A doorbell has no state between its rings, and a first change is heard without one.
    if pace != .steady { return device.expireAfter != nil && status.state == .unknown }
    return trigger != .change || status.state != .waiting
  }
}
