import JSON

/// What a running watcher knows of a device, as it hands that to another process. The broker may
/// have none of it, or something older.
package struct WatcherReading: Equatable, Sendable {
  /// All that release 1.0 reads and writes, and all that fits a device which the two processes
  /// define differently.
  struct Summary: Equatable {
    /// Whether what the device last said no longer holds.
    var hasLapsed: Bool
    /// A lapsed state that counts after all, if the broker retains it.
    var doubted: String?
    var offlineTopics: [String]
    var isObstructed: Bool
  }

  /// What it knows of each topic, in the order of the device's lists.
  struct Detail: Equatable {
    var state: Knowledge<JSONValue>
    /// Whether the broker retains the message that gave the state.
    var isRetained: Bool
    var availability: [Knowledge<JSONValue>]
    var latestAvailability: Int
    var obstructions: [Knowledge<JSONValue>]
    var position: Knowledge<JSONValue>
  }

  /// The current state. Its `updated` is nil if the watcher had it retained.
  var record: SavedReading?
  var summary: Summary
  var detail: Detail?
  /// Whether the watcher compared it with the broker's store first. That of 1.0 does not.
  var isChecked = true
  /// Only for an asker that wants it.
  package var past: StatePast?

  package var hasDetail: Bool { detail != nil }

  /// For an asker that defines the device differently. Nil if nothing is left to tell.
  package var withoutDetail: WatcherReading? {
    let isEmpty =
      record == nil && !summary.hasLapsed && summary.offlineTopics.isEmpty && !summary.isObstructed
    return isEmpty ? nil : WatcherReading(record: record, summary: summary)
  }
}

extension WatcherReading {
  package init?(json: JSONValue, coder: InstantCoder) {
    guard let hasLapsed = json["lapsed"]?.bool, let offline = json["offline"]?.array,
      let isObstructed = json["obstructed"]?.bool
    else { return nil }
    record = json["reading"].flatMap { SavedReading(json: $0, coder: coder) }
    summary = Summary(
      hasLapsed: hasLapsed, doubted: json["doubted"]?.string,
      offlineTopics: offline.compactMap(\.string), isObstructed: isObstructed)
    isChecked = json["checked"]?.bool ?? false
    past = StatePast(json: json["past"])
    guard let facts = json["detail"], facts != .null else { return }
    func list(_ key: String) -> [Knowledge<JSONValue>] {
      (facts[key]?.array ?? []).map(Knowledge.init(json:))
    }
    detail = Detail(
      state: Knowledge(json: facts["state"]), isRetained: facts["retained"]?.bool ?? false,
      availability: list("availability"), latestAvailability: facts["latest"]?.int ?? 0,
      obstructions: list("obstructions"), position: Knowledge(json: facts["position"]))
  }

  package func json(coder: InstantCoder) -> JSONValue {
    [
      "reading": record?.json(coder: coder) ?? .null, "lapsed": .bool(summary.hasLapsed),
      "doubted": JSONValue(summary.doubted),
      "offline": .array(summary.offlineTopics.map(JSONValue.string)),
      "obstructed": .bool(summary.isObstructed), "checked": .bool(isChecked),
      "past": past?.json ?? .null,
      "detail": detail.map {
        [
          "state": $0.state.json, "retained": .bool($0.isRetained),
          "availability": .array($0.availability.map(\.json)),
          "latest": JSONValue($0.latestAvailability),
          "obstructions": .array($0.obstructions.map(\.json)), "position": $0.position.json,
        ]
      } ?? .null,
    ]
  }
}
