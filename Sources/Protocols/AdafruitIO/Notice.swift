import TextKit

/// A warning that the service publishes on an account's `throttle` or `errors` topic.
package struct Notice: Equatable, Sendable {
  /// A line for the user.
  package let message: String
  /// What to stop doing, and for how long.
  let pausedUses: [Allowance.Use]
  let pause: Seconds

  package static func topics(of username: String) -> [String] {
    ["\(username)/throttle", "\(username)/errors"]
  }

  package init(payload: [UInt8]) {
    let text = String(decoding: payload.prefix(1024), as: UTF8.self).trimmed()
    message = "Adafruit IO says: \(text.clipped(to: 240).escaped)"
    let words = text.lowercased().split { $0 == " " || $0 == "," }.map(String.init)
    let stated = zip(words, words.dropFirst()).first { $1.hasPrefix("second") }
      .flatMap { Double(decimal: $0.0) }
    // The longest ban is an hour.
    pause = min(max(stated ?? 60, 0), 3600) + 1
    if words.contains(where: ["banned", "blocked", "flood", "reconnecting"].contains) {
      pausedUses = Allowance.Use.allCases
    } else if words.contains("throttle") {
      pausedUses = [.publication]
    } else if words.contains("remaining") {
      pausedUses = [words.contains("subscribe") ? .subscription : .publication]
    } else {
      pausedUses = []
    }
  }
}
