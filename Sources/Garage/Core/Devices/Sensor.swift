import Template
import TextKit

/// A device that only reports.
package struct Sensor: Equatable, Sendable {
  /// Longer values are cut, in Unicode scalars: each is shown, kept and saved.
  package static let longestValue: Int = 4096

  package var unit: String?
  /// Payloads that are shown as another word.
  package var words: PayloadMap<String>

  package init(unit: String? = nil, words: PayloadMap<String> = PayloadMap()) {
    self.unit = unit
    self.words = words
  }

  func value(of text: String) -> String? {
    let plain = text.withoutPadding.clipped(to: Self.longestValue)
    let value = words.meaning(of: text) ?? (plain.isFailedReading ? "unknown" : plain)
    return value.isEmpty ? nil : value
  }
}
