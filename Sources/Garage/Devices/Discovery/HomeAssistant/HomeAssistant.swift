import JSON

/// Reads Home Assistant's MQTT discovery.
enum HomeAssistant {
  /// What the components of the device form take from the root, unless they have their own.
  private static let inherited: Set<String> = [
    "device", "availability", "availability_mode", "availability_template", "availability_topic",
    "payload_available", "payload_not_available", "command_topic", "state_topic", "~",
  ]

  static func survey(_ announcements: [String: [UInt8]], prefix: String) -> Survey {
    var survey = Survey()
    var all: [Entity] = []
    for (topic, payload) in announcements.sorted(by: { $0.key < $1.key }) {
      do {
        all += try entities(topic: topic, payload: payload, prefix: prefix)
      } catch {
        survey.skipped.append(error)
      }
    }
    let garages = Set(
      all.filter { $0.mayBeDoor || $0.deviceClass == "garage_door" }.flatMap(\.deviceIdentifiers))
    let beams = Dictionary(
      all.filter(\.isObstructionSensor).flatMap { beam in
        beam.deviceIdentifiers.map { ($0, [beam]) }
      },
      uniquingKeysWith: { Array(($0 + $1).prefix(2)) })
    for entity in all {
      do {
        var finding = try entity.finding()
        finding.isDisabled = entity.isDisabled
        finding.part = Finding.Part(
          entity.platform == "light" ? "light" : entity.deviceClass ?? "",
          of: entity.deviceIdentifiers.first ?? "")
        if entity.deviceIdentifiers.contains(where: garages.contains) {
          finding.cautionIfItMayMoveDoor()
        }
        // Use an obstruction sensor only if the device has one: of two, either may be this door's.
        if finding.list == .doors,
          let own = entity.deviceIdentifiers.compactMap({ beams[$0] }).first,
          own.count == 1
        {
          finding.keys = finding.keys.adding(own[0].obstructionKeys)
        }
        survey.findings.append(finding)
      } catch {
        survey.skipped.append(error)
      }
    }
    return survey
  }

  private static func entities(topic: String, payload: [UInt8], prefix: String) throws(Skipped)
    -> [Entity]
  {
    let levels = topic.dropFirst(prefix.count + 1).split(separator: "/").dropLast().map(String.init)
    guard let platform = levels.first, (2...3).contains(levels.count) else { return [] }
    let value: JSONValue
    do {
      value = try JSONValue(parsing: payload)
    } catch {
      throw Skipped(topic: topic, reason: "it is not JSON: \(error)")
    }
    guard value.members != nil else { throw Skipped(topic: topic, reason: "it is not an object") }
    let root = Abbreviations.expand(value)
    let ids = Array(levels.dropFirst())
    if root["migrate_discovery"] == true { return [] }
    // A door that we publish would come back as a second one.
    if Abbreviations.expand(value["o"] ?? value["origin"])["name"] == "garagectl" { return [] }
    guard platform == "device" else {
      return [Entity(topic: topic, platform: platform, ids: ids, keys: root)]
    }
    // A child device is a part of the same controller.
    let parts = [root] + (root["child_devices"]?.array ?? []).map(Abbreviations.expand)
    let lists = parts.compactMap { $0["components"]?.members }
    guard !lists.isEmpty else { throw Skipped(topic: topic, reason: "it has no components") }
    let shared = root.filter { inherited.contains($0.key) }
    return lists.joined().compactMap { component in
      let own = Abbreviations.expand(component.value)
      // A component that has only its platform left has been removed.
      if own.count == 1, own["platform"] != nil { return nil }
      return Entity(
        topic: "\(topic) (\(component.key))", platform: own["platform"]?.string ?? "",
        ids: ids + [component.key], keys: shared.merging(own) { $1 })
    }
  }
}
