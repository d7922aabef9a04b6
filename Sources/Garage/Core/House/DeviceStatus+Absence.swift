import TextKit

extension DeviceStatus {
  /// Why there is no current state, and what to check; nil if there is one.
  package var absence: String? {
    state.value == nil ? Self.absence(of: device, in: state.text, fault: fault) : nil
  }

  /// Whether a sensor says text that its map lacks. A map of one word leaves the rest unnamed on
  /// purpose, and a number is a reading.
  package var isOffItsMap: Bool {
    guard let sensor = device.sensor, sensor.binary == nil, let value = state.value else {
      return false
    }
    let words = sensor.words.entries.map(\.meaning)
    return words.contains { $0 != words.first } && value.number == nil
      && !words.contains(where: value.matches)
  }

  static func absence(of device: Device, in state: String, fault: String?) -> String {
    if state == DeviceState.offline.text { return "\(device.name) is offline" }
    guard let topic = device.sources.first?.topic else {
      return "\(device.name) has no state source"
    }
    if case .endSwitches(let all)? = device.door?.sense, all.count > 1 {
      let topics = device.sources.map(\.topic.name.escaped).listed(conjunction: "and")
      return "\(device.name) has no current state on \(topics) (both end switches must be heard,"
        + " and not both be on; check that they retain their states)"
    }
    if topic.link.has(.identifiesDoors), device.kind == .door {
      return
        "\(device.name) has no current state (check its entity, and that its controller has heard from the opener)"
    }
    if device.door?.otherSensors.isEmpty == false {
      return "\(device.name) has no current state (its sensor and that of its other name must both"
        + " work, and agree; if they belong to two doors, give each its own relay or payload)"
    }
    if let fault, topic.link.has(.brokered) {
      return "\(device.name) has no current state on \(topic.name.escaped) (\(fault))"
    }
    if device.kind == .door, device.expireAfter != nil, device.silenceAdvice == nil {
      return "\(device.name) has no current state on \(topic.name.escaped) (under expire_after a"
        + " retained one counts only while `garagectl watch` runs; or give it a report_interval)"
    }
    let advice =
      device.silenceAdvice
      ?? "check the topic, that the device retains its state, and the broker's ACLs"
    return "\(device.name) has no current state on \(topic.name.escaped)"
      + (topic.link.has(.brokered) ? " (\(advice))" : "")
  }
}

extension Tracker {
  /// Why there is no state although the device has reported, and the cure. Nil if it has not.
  var fault: String? {
    if availability.words.contains(where: { $0.value == .unclear }) {
      return "its availability topic says neither of its words; set payload_available and"
        + " payload_not_available"
    }
    switch word {
    case .known(.state, _) where !holds.isEmpty: return nil
    case .known(.state, _), .lapsed, .doubted:
      return "it did report, but that has expired or was overruled; wait for its next report, or"
        + " run `garagectl doctor`"
    case .known:
      return "it did report, but a failed reading or nothing that gives a state; check the sensor,"
        + " and its words in the config"
    case .nothing:
      return lackingTopic.map {
        "its message on \($0.name.escaped) lacks what json_path or value_template looks for;"
          + " `garagectl topics` shows what it has"
      }
    }
  }
}
