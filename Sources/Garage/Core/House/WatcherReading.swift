import JSON

/// What one process knows of each thing that a device reports, by a name that does not depend on
/// the order of a config's lists.
struct SharedKnowledge: Equatable, Sendable {
  var parts: [String: Knowledge<JSONValue>] = [:]

  subscript(name: String) -> Knowledge<JSONValue> { parts[name] ?? .nothing }

  init() {}

  init(json: JSONValue?) {
    for member in json?.members ?? [] { parts[member.key] = Knowledge(json: member.value) }
  }

  var json: JSONValue { .object(parts.sorted { $0.key < $1.key }.map { JSONMember($0, $1.json) }) }
}

/// What a running watcher knows of a device, as it hands that to another process. The broker may
/// have none of it, or something older.
package struct WatcherReading: Equatable, Sendable {
  /// The current state. Its `updated` is nil if the watcher had it retained.
  var record: SavedReading?
  var knowledge: SharedKnowledge
  /// Whether the broker retains the message that gave the state.
  var isRetained: Bool
  /// The name of the availability topic that spoke last.
  var latestAvailability: String?
  /// All that the watcher's config says of the device's status, beyond where its state comes from.
  package var definition: String
  /// Only for an asker that wants it.
  package var past: StatePast?
}

extension WatcherReading {
  package init?(json: JSONValue, coder: InstantCoder) {
    guard let definition = json["definition"]?.string else { return nil }
    self.definition = definition
    record = json["reading"].flatMap { SavedReading(json: $0, coder: coder) }
    knowledge = SharedKnowledge(json: json["knowledge"])
    isRetained = json["retained"] == true
    latestAvailability = json["latest"]?.string
    past = StatePast(json: json["past"])
  }

  package func json(coder: InstantCoder) -> JSONValue {
    [
      "reading": record?.json(coder: coder) ?? .null, "knowledge": knowledge.json,
      "retained": .bool(isRetained), "latest": JSONValue(latestAvailability),
      "definition": .string(definition), "past": past?.json ?? .null,
    ]
  }
}
