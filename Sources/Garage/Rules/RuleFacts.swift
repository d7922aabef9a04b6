import GarageCore
import TextKit

/// What rules may ask of the house at one moment.
package protocol RuleFacts {
  var now: Instant { get }
  /// How far local time is ahead of UTC.
  var zone: Int { get }
  /// Whether this process is the one that acts.
  var leads: Bool { get }
  /// Whether what it hears now may have waited to be read.
  var isBehind: Bool { get }
  /// The uptime since which it has led with no pause, and nobody has set the clock.
  var steadySince: Seconds { get }
  /// The uptime at which it last woke from a pause, with messages still to read.
  var resumed: Seconds { get }
  func status(of device: Device) -> DeviceStatus
  func past(of device: Device) -> StatePast?
  func isConnected(to device: Device) -> Bool
  /// Whether an alert has told these notifiers that the device, or its broker, is away.
  func isAbsenceTold(of device: Device, to notifiers: [String]) -> Bool
  func obstacle(to step: Rule.Step) -> Obstacle?
}

/// Why a step would send nothing now.
package struct Obstacle: Equatable, Sendable {
  package enum Kind: Sendable {
    case held
    /// An earlier close has failed or was called off, which is told by itself.
    case barred
    /// It ends without help, as a travel does.
    case passing
    case lasting
    /// The door cannot take the command, and is already there.
    case needless
  }

  package let kind: Kind
  package let text: String

  package init(_ kind: Kind, _ text: String) {
    self.kind = kind
    self.text = text
  }
}

/// What a rule is waiting for.
package enum Outlook: Equatable, Sendable {
  /// Its trigger, in these words.
  case idle(String)
  /// An `if` or its `between`.
  case unmet(String)
  /// Only time, until this uptime.
  case ripening(String, until: Seconds)
  case unknown(String)
  case hindered(Obstacle)
  case paused(until: Seconds)
  case due

  package func text(at now: Instant) -> String {
    let left = { (end: Seconds) in (end - now.uptime).rounded(.up).durationText }
    return switch self {
    case .idle(let text), .unmet(let text), .unknown(let text): text
    case .ripening(let text, let end): "\(text), in \(left(end))"
    case .hindered(let obstacle): obstacle.text
    case .paused(let end): "the end of its pause, in \(left(end))"
    case .due: "nothing; it is acting"
    }
  }
}

extension RuleFacts {
  /// `due` if all hold. Otherwise the worst: one that is false, then one that cannot tell, and then
  /// the last to ripen.
  func outlook(of conditions: [Condition]) -> Outlook {
    let all = conditions.map(outlook)
    return all.first { if case .unmet = $0 { true } else { false } }
      ?? all.first { if case .unknown = $0 { true } else { false } }
      ?? all.max { $0.ripeTime ?? -.infinity < $1.ripeTime ?? -.infinity } ?? .due
  }

  /// Whether one is known to be false, if only because it has not lasted long enough.
  func isFalse(_ conditions: [Condition]) -> Bool {
    conditions.contains {
      let truth = $0.truth(of: status(of: $0.device), past: past(of: $0.device), at: now)
      if case .no = truth { return doubt(about: $0) == nil } else { return false }
    }
  }

  /// Why a device gives nothing to judge a condition by.
  func doubt(about condition: Condition) -> String? {
    let status = status(of: condition.device)
    guard let value = status.state.value else {
      return condition.word?.describes(status) == true ? nil : status.absence
    }
    let lead = "\(status.name) is \(value.text.clipped(to: 80).quoted), which is not"
    guard let word = condition.word else { return value.number == nil ? "\(lead) a number" : nil }
    guard !word.describes(status) else { return nil }
    // A last will may land on a state's topic.
    if value.matches(DeviceState.offline.text), word.text.lowercased() != "online" {
      return "\(status.name) says that it is offline"
    }
    return status.isOffItsMap ? "\(lead) in its map" : nil
  }

  private func outlook(of condition: Condition) -> Outlook {
    let (status, past) = (status(of: condition.device), past(of: condition.device))
    let text = "`\(condition.text)`"
    if let doubt = doubt(about: condition) { return .unknown("\(text) cannot be told: \(doubt)") }
    let truth = condition.truth(of: status, past: past, at: now)
    if truth == .yes { return .due }
    // A timer that is a rounding error early must not find it ripe in no time.
    if let ripe = condition.ripens(from: status, past: past).map({ $0 + 0.001 }), ripe > now.uptime,
      status.caveat == nil
    {
      return .ripening(text, until: ripe)
    }
    return switch truth {
    case .yes: .due
    case .no(let reason, _): .unmet("\(text): \(reason)")
    case .cannotTell(let reason), .mistyped(let reason):
      .unknown("\(text) cannot be told: \(reason)")
    }
  }
}

extension Outlook {
  package var ripeTime: Seconds? { if case .ripening(_, let time) = self { time } else { nil } }
}
