import JSON

/// What a running watcher knows of a device, as it hands that to another process. The broker may
/// have none of it, or something older.
package struct WatcherReading: Equatable, Sendable {
  /// The current state. Its `updated` is nil if the watcher had it retained.
  var record: SavedReading?
  /// Whether what the device last said no longer holds.
  var hasLapsed: Bool
  /// A lapsed state that counts after all, if the broker retains it.
  var doubted: String?
  var offlineTopics: [String]
  var isObstructed: Bool
}

extension WatcherReading {
  package init?(json: JSONValue, coder: InstantCoder) {
    guard let hasLapsed = json["lapsed"]?.bool, let offline = json["offline"]?.array,
      let isObstructed = json["obstructed"]?.bool
    else { return nil }
    self.init(
      record: json["reading"].flatMap { SavedReading(json: $0, coder: coder) },
      hasLapsed: hasLapsed, doubted: json["doubted"]?.string,
      offlineTopics: offline.compactMap(\.string), isObstructed: isObstructed)
  }

  package func json(coder: InstantCoder) -> JSONValue {
    [
      "reading": record?.json(coder: coder) ?? .null, "lapsed": .bool(hasLapsed),
      "doubted": JSONValue(doubted),
      "offline": .array(offlineTopics.map(JSONValue.string)), "obstructed": .bool(isObstructed),
    ]
  }
}
