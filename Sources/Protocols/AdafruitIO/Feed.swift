/// The topics that Adafruit IO has. It counts any other towards a ban.
package enum Feed {
  package static let host: String = "io.adafruit.com"

  package static func topic(key: String, username: String) -> String { "\(username)/feeds/\(key)" }

  /// One name for all the topics that write to a feed.
  package static func canonical(_ topic: String) -> String {
    let levels = topic.lowercased().split(separator: "/").map(String.init)
    guard levels.count >= 3, ["f", "feeds"].contains(levels[1]), levels.dropFirst(3).last != "get"
    else { return topic }
    return Self.topic(key: levels[2], username: levels[0])
  }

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
