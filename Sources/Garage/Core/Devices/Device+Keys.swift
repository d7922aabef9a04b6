import TextKit

extension Device {
  /// Whether both take the same state from the same messages, so that one can keep the other's.
  package func isRead(like other: Device) -> Bool {
    kind != .agent && sources == other.sources && door?.position == other.door?.position
      && readingKey { _ in "" } == other.readingKey { _ in "" }
  }

  /// What a saved reading belongs to: where the state comes from and how it is read, not the name.
  package func readingKey(linkName: (LinkID) -> String) -> String {
    let origins = sources.map { $0.key(linkName: linkName) }
    let words: [String] =
      switch role {
      case .door(let door): door.wordKeys
      case .sensor(let sensor):
        sensor.words.entries.map { "\($0.payload)=\($0.meaning)" }
          + (sensor.binary.map { [$0.payloadOn, $0.payloadOff, $0.offDelay?.plainText ?? ""] } ?? [])
      case .switch(let control): control.states.entries.map(\.payload)
      case .agent: ["state"]
      default: []
      }
    return ([kind.rawValue] + origins + words).joined(separator: " ")
  }

  /// All else that its status depends on. Two processes that agree on both see one device.
  package var definition: String {
    let indicators = [availability, obstructions] + (door?.otherSensors ?? [])
    let rest = [
      availabilityMode.rawValue,
      door?.position.map { $0.source.key { _ in "" } + $0.rangeKey } ?? "",
      (expireAfter?.plainText ?? "") + (door?.ownSensing?.rawValue ?? ""),
    ]
    return (indicators.map { $0.map(\.key) } + [rest]).map { $0.joined(separator: " ") }
      .joined(separator: "\n")
  }
}

extension Indicator {
  var key: String {
    let place = source.key { $0.endpoint?.description ?? "" }
    return ([place] + words.entries.map(\.payload)).joined(separator: " ")
  }
}

extension Door {
  fileprivate var wordKeys: [String] {
    switch sense {
    case .words:
      states.entries.filter { $0.payload != $0.meaning.rawValue }
        .map { "\($0.payload)=\($0.meaning.rawValue)" }
    case .endSwitches(let switches): ["switches"] + switches.flatMap(\.entries).map(\.payload)
    case .position: ["position" + (position?.rangeKey ?? "")]
    }
  }
}

extension PositionGauge {
  fileprivate var rangeKey: String { " \(closed.plainText) \(open.plainText)" }
}

extension Source {
  fileprivate func key(linkName: (LinkID) -> String) -> String {
    let place = "\(linkName(topic.link)) \(topic.name)"
    return switch selector {
    case .whole: place
    case .paths(let paths): "\(place) \(paths.map(\.text).joined(separator: ","))"
    case .template(let template): "\(place) \(template.text)"
    }
  }
}
