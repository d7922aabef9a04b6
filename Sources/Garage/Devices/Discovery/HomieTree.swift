import JSON
import TextKit

/// The attributes of Homie 4 devices, which describe themselves a topic at a time.
struct HomieTree: Sendable {
  private var attributes: [String: String] = [:]
  private var devices: Set<String> = []

  var filters: [String] {
    Set(devices.map { $0.prefix { $0 != "/" } }).sorted()
      .flatMap { ["\($0)/+/+", "\($0)/+/+/+", "\($0)/+/+/+/+"] }
  }

  mutating func hear(topic: String, payload: [UInt8]) {
    let levels = topic.split(separator: "/", omittingEmptySubsequences: false)
    guard levels.last?.hasPrefix("$") == true else { return }
    attributes[topic] = payload.isEmpty ? nil : String(decoding: payload, as: UTF8.self)
    guard levels.count == 3, levels[2] == "$homie" else { return }
    let device = "\(levels[0])/\(levels[1])"
    if payload.isEmpty { devices.remove(device) } else { devices.insert(device) }
  }

  func survey() -> Survey {
    var survey = Survey()
    for device in devices.sorted() {
      let version = attributes["\(device)/$homie"] ?? ""
      guard version.hasPrefix("4.") || version.hasPrefix("3.") else {
        let reason = "Homie \(version.quoted) is not supported"
        survey.skipped.append(Skipped(topic: device, reason: reason))
        continue
      }
      var found: [Finding] = []
      for node in items("\(device)/$nodes") {
        for property in items("\(device)/\(node)/$properties") {
          do {
            found.append(try finding(device: device, node: node, property: property))
          } catch {
            survey.skipped.append(error)
          }
        }
      }
      // Homie has no device class for a garage door, so the device's name is checked too.
      if found.contains(where: { $0.list == .doors || Self.namesADoor($0.title) }) {
        for index in found.indices { found[index].cautionIfItMayMoveDoor() }
      }
      survey.findings += found
    }
    return survey
  }

  private func items(_ topic: String) -> [String] {
    (attributes[topic] ?? "").split(separator: ",").map { $0.trimmed() }
  }

  private static func namesADoor(_ text: String) -> Bool {
    text.lowercased().split { !$0.isLetter }.contains { $0.hasPrefix("garage") || $0 == "gate" }
  }

  private func finding(device: String, node: String, property: String) throws(Skipped) -> Finding {
    let topic = "\(device)/\(node)/\(property)"
    guard let type = attributes["\(topic)/$datatype"] else {
      throw Skipped(topic: topic, reason: "it has no $datatype")
    }
    let title = Title.joining([
      attributes["\(device)/$name"] ?? String(device.drop { $0 != "/" }.dropFirst()),
      attributes["\(topic)/$name"] ?? property,
    ])
    let isSettable = attributes["\(topic)/$settable"] == "true"
    func finding(_ list: ConfigList, _ keys: JSONValue) -> Finding {
      var keys = Preset.homieReports(.init(id: topic, path: nil), in: list).adding(keys)
      if isSettable, list != .sensors { keys["command_topic"] = "\(topic)/set" }
      if list == .buttons { keys["state_topic"] = nil }
      if list == .sensors || list == .sliders {
        keys["unit_of_measurement"] = attributes["\(topic)/$unit"].map(JSONValue.string)
      }
      return Finding(topic: topic, list: list, title: title, keys: keys)
    }

    let words = type == "enum" ? items("\(topic)/$format") : []
    func word(_ wanted: String) -> String? { words.first { $0.lowercased() == wanted } }
    if let open = word("open"), let closed = word("closed") {
      var door = finding(.doors, ["payload_open": .string(open), "payload_close": .string(closed)])
      if !Self.namesADoor("\(title) \(topic)") { door.caution = "it may not be a garage door" }
      return door
    }
    if isSettable, type == "boolean" {
      return attributes["\(topic)/$retained"] == "false"
        ? finding(.buttons, ["payload_press": "true"])
        : finding(.switches, ["payload_on": "true", "payload_off": "false"])
    }
    let range = (attributes["\(topic)/$format"] ?? "").split(separator: ":")
      .compactMap { Double(decimal: $0) }
    if isSettable, type == "integer" || type == "float", range.count == 2 {
      let step = type == "integer" ? 1 : 0.1
      return finding(
        .sliders, ["min": JSONValue(range[0]), "max": JSONValue(range[1]), "step": JSONValue(step)])
    }
    return finding(.sensors, [:])
  }
}
