import Template
import TextKit

/// A device that only reports.
package struct Sensor: Equatable, Sendable {
  /// A sensor that is on or off, and takes no other payload.
  package struct Binary: Equatable, Sendable {
    package var payloadOn: String
    package var payloadOff: String
    /// How long after its last `on` it is off, for one that never says so.
    package var offDelay: Seconds?

    package init(payloadOn: String, payloadOff: String, offDelay: Seconds?) {
      self.payloadOn = payloadOn
      self.payloadOff = payloadOff
      self.offDelay = offDelay
    }
  }

  /// Longer values are cut, in Unicode scalars: each is shown, kept and saved.
  package static let longestValue: Int = 4096

  package var unit: String?
  /// Payloads that are shown as another word.
  package var words: PayloadMap<String>
  package var binary: Binary?
  /// Whether each live message is news, even if it is the same as the last.
  package var isEvent: Bool = false

  package init(unit: String? = nil, words: PayloadMap<String> = PayloadMap()) {
    self.unit = unit
    self.words = words
  }

  /// What a binary sensor is shown as when it is on, and when it is off.
  package var levels: (on: String, off: String)? {
    binary.map {
      (
        words.meaning(of: $0.payloadOn) ?? words.meaning(of: "on") ?? "on",
        words.meaning(of: $0.payloadOff) ?? words.meaning(of: "off") ?? "off"
      )
    }
  }

  func value(of text: String) -> String? {
    let plain = text.withoutPadding.clipped(to: Self.longestValue)
    if let binary, let levels {
      let payloads = PayloadMap([(binary.payloadOn, levels.on), (binary.payloadOff, levels.off)])
      return payloads.meaning(of: text) ?? (plain.isFailedReading ? "unknown" : nil)
    }
    let value =
      words.meaning(of: text) ?? (plain.isFailedReading || plain.isUnavailable ? "unknown" : plain)
    return value.isEmpty ? nil : value
  }
}

extension String {
  /// Whether it is Home Assistant's word for an entity that is dead.
  var isUnavailable: Bool {
    (11..<16).contains(utf8.count) && trimmed().lowercased() == "unavailable"
  }
}
