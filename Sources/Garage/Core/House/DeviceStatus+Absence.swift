import TextKit

extension DeviceStatus {
  /// Why there is no current state, and what to check; nil if there is one.
  package var absence: String? {
    state.value == nil ? Self.absence(of: device, in: state.text) : nil
  }

  static func absence(of device: Device, in state: String) -> String {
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
