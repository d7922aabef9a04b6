import TextKit

/// The topics that Adafruit IO has. It counts any other towards a ban.
package enum Feed {
  package static let host: String = "io.adafruit.com"

  package static func topic(key: String, username: String) -> String { "\(username)/feeds/\(key)" }

  /// Whether `topic` is one feed or group of the account, in any of its forms, or its `/get`.
  package static func isTopic(_ topic: String, of username: String) -> Bool {
    var levels = topic.split(separator: "/", omittingEmptySubsequences: false)
    if levels.count > 3, levels.last == "get" { levels.removeLast() }
    if levels.count > 3, levels.last == "json" || levels.last == "csv" { levels.removeLast() }
    return levels.count == 3 && levels[0].lowercased() == username.lowercased()
      && ["feeds", "f", "groups", "g"].contains(levels[1]) && !levels[2].isEmpty
      && !levels[2].contains { $0 == "+" || $0 == "#" }
  }
}
