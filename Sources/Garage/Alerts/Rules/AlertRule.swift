import GarageCore
import TextKit

/// One entry of the config's alerts: what to tell of, when, and whom.
package struct AlertRule: Equatable, Sendable {
  package enum Trigger: Equatable, Sendable {
    case change
    case state(String)
    case limits(Limits)
    /// Offline, silent for too long, or behind a link of its own that is down.
    case away
    case brokerAway
    /// Other rules about the device cannot be judged. No entry has this.
    case blind
  }

  /// How its device's state comes and goes.
  package enum Pace: Equatable, Sendable {
    case steady
    /// It goes off by itself, so going back and forth is no flapping.
    case momentary
    /// Each live message that fits is told, and nothing lasts.
    case perMessage
  }

  /// What stands in a rule's `device` for the broker.
  package static let broker: String = "broker"

  package var device: String
  package var trigger: Trigger
  package var notifiers: [String]
  package var givenName: String?
  /// How long the condition must last before anybody is told.
  package var delay: Seconds = 0
  package var repeatInterval: Seconds?
  package var pace: Pace = .steady
  /// It is told only while none of these is false, and only inside the window.
  package var conditions: [Condition] = []
  package var window: TimeWindow?
  package var priority: Notice.Priority?
  /// In place of our own words. `{name}` and `{state}` are filled in.
  package var message: String?
  /// What its entry has as `device`, if that is a pattern. Each device that matches has a rule.
  package var pattern: String?
  /// For how long it may be blind before that is told. Nil for ever.
  package var blindTime: Seconds?
  /// Why an entry can never be true.
  package var flaw: String?
  /// Where its device is read from, and how many earlier rules have its key.
  package var place: String = ""
  package var twinNumber: Int = 0

  package init(device: String, _ trigger: Trigger, notify notifiers: [String]) {
    self.device = device
    self.trigger = trigger
    self.notifiers = notifiers
  }

  /// The given name, or one such as `left-open`.
  package var name: String { givenName ?? plainName }

  package var plainName: String {
    ([pattern ?? device] + condition.split(separator: " ").map(String.init)).joined(separator: "-")
  }

  /// Tells it from every other rule, also from those of the same pattern.
  package var id: String { pattern == nil ? name : "\(name)\t\(device)" }

  /// Its `if` and `between`, in words.
  package var provisos: [String] {
    conditions.map { "if \($0.text)" } + (window.map { ["between \($0.text)"] } ?? [])
  }

  /// The condition in a few words: `open`, `above 50`.
  package var condition: String {
    switch trigger {
    case .change: "changes"
    case .state(let state): state
    case .limits(let limits): limits.text
    case .away, .brokerAway: "offline"
    case .blind: "blind"
    }
  }

  /// What is remembered of a rule goes by this, so that it survives a new name or notifier.
  package var key: String {
    ([
      device.lowercased(), condition.lowercased(), delay.plainText, repeatInterval?.plainText ?? "",
    ] + provisos)
    .joined(separator: "\t")
  }

  /// A digest of its key with places for names, by which it is known again after a device's rename.
  var origin: String? {
    guard !place.isEmpty else { return nil }
    let parts =
      [place, condition.lowercased(), delay.plainText, repeatInterval?.plainText ?? ""]
      + conditions.flatMap { $0.device.sourcePlaces + [$0.claim] }
      + [window?.text ?? "", String(twinNumber)]
    return String(parts.joined(separator: "\n").utf8.digest, radix: 16)
  }

  /// For a rule whose key an earlier rule has too. Either may be snoozed alone.
  var twinKey: String { "\(key)\t\(name)" }
}

/// The numbers that a sensor should stay between.
package struct Limits: Equatable, Sendable {
  package var above: Double?
  package var below: Double?
  /// How far back inside the number must come for an all-clear.
  package var hysteresis: Double?

  package init(above: Double? = nil, below: Double? = nil, hysteresis: Double? = nil) {
    self.above = above
    self.below = below
    self.hysteresis = hysteresis
  }

  var text: String {
    [above.map { "above \($0.plainText)" }, below.map { "below \($0.plainText)" }]
      .compactMap { $0 }.joined(separator: " or ")
  }

  /// Which limit `number` is past, in words; nil if none.
  func breach(by number: Double) -> String? {
    if let above, number > above { return "above \(above.plainText)" }
    if let below, number < below { return "below \(below.plainText)" }
    return nil
  }

  func isWellInside(_ number: Double) -> Bool {
    let margin = { (limit: Double) in hysteresis ?? max(0.2, abs(limit) * 0.02) }
    return above.map { number <= $0 - margin($0) } ?? true
      && below.map { number >= $0 + margin($0) } ?? true
  }
}
