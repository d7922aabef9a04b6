import JSON

/// A current state, as a running watcher hands it to another process.
package struct WatcherReading: Equatable, Sendable {
  package var record: SavedReading
  /// When the live message came; nil if the watcher had it retained.
  package var updated: Moment?
  package var isObstructed: Bool

  /// Nil for a device with no current state.
  package init?(_ status: DeviceStatus, at now: Moment) {
    guard let value = status.condition.value, let since = status.since else { return nil }
    record = SavedReading(value, since: since, isSinceExact: status.isSinceExact)
    updated = status.origin?.updated
    (record.seen, record.updated) = (now, updated)
    isObstructed = status.isObstructed
  }

  package init?(json: JSONValue, coder: MomentCoder) {
    guard let record = SavedReading(json: json, coder: coder),
      let isObstructed = json["obstructed"]?.bool
    else { return nil }
    self.record = record
    self.isObstructed = isObstructed
    updated = record.updated
  }

  package func json(coder: MomentCoder) -> JSONValue {
    var json = record.json(coder: coder)
    json["obstructed"] = .bool(isObstructed)
    return json
  }
}
