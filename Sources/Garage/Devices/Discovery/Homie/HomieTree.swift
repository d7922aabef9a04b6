import JSON
import TextKit

/// The attributes of Homie devices. Version 5 describes a device in one document, and the earlier
/// ones a topic at a time.
struct HomieTree: Sendable {
  private var attributes: [String: String] = [:]
  /// The base topics of the devices before version 5.
  private var devices: Set<String> = []
  private var described: Set<String> = []

  var filters: [String] {
    ["+/+/$homie", "+/5/+/$description"]
      + Set(devices.map { $0.prefix { $0 != "/" } }).sorted()
      .flatMap { ["\($0)/+/+", "\($0)/+/+/+", "\($0)/+/+/+/+"] }
  }

  mutating func hear(topic: String, payload: [UInt8]) {
    let levels = topic.split(separator: "/", omittingEmptySubsequences: false)
    guard levels.last?.hasPrefix("$") == true else { return }
    attributes[topic] = payload.isEmpty ? nil : String(decoding: payload, as: UTF8.self)
    let device = levels.dropLast().joined(separator: "/")
    func note(in set: inout Set<String>) {
      if payload.isEmpty { set.remove(device) } else { set.insert(device) }
    }
    if levels.count == 3, levels[2] == "$homie" { note(in: &devices) }
    if levels.count == 4, levels[1] == "5", levels[3] == "$description" { note(in: &described) }
  }

  func survey() -> Survey {
    var survey = Survey()
    for device in devices.union(described).sorted() {
      do {
        let (properties, root) =
          described.contains(device) ? try description(of: device) : (try listing(of: device), nil)
        survey.add(properties, root: root)
      } catch {
        survey.skipped.append(error)
      }
    }
    return survey
  }

  private func listing(of device: String) throws(Skipped) -> [HomieProperty] {
    try check(attributes["\(device)/$homie"], isOneOf: ["3", "4"], device)
    func items(_ topic: String) -> [String] {
      (attributes[topic] ?? "").split(separator: ",").map { $0.trimmed() }
    }
    return items("\(device)/$nodes").flatMap { node in
      items("\(device)/\(node)/$properties").map { id in
        let topic = "\(device)/\(node)/\(id)"
        let names = [
          name(attributes["\(device)/$name"], device), attributes["\(topic)/$name"] ?? id,
        ]
        return HomieProperty(topic: topic, title: Title.joining(names)) {
          attributes["\(topic)/$\($0)"]
        }
      }
    }
  }

  /// `root` is the base topic of the bridge that the device sits behind.
  private func description(of device: String) throws(Skipped) -> ([HomieProperty], root: String?) {
    let document: JSONValue
    do {
      document = try JSONValue(parsing: Array((attributes["\(device)/$description"] ?? "").utf8))
    } catch {
      throw Skipped(topic: device, reason: "its $description is not JSON: \(error)")
    }
    try check(document["homie"]?.scalarText, isOneOf: ["5"], device)
    let owner = name(document["name"]?.string, device)
    let properties = (document["nodes"]?.members ?? []).flatMap { node in
      (node.value["properties"]?.members ?? []).map { property in
        HomieProperty(
          topic: "\(device)/\(node.key)/\(property.key)",
          title: Title.joining([owner, property.value["name"]?.string ?? property.key])
        ) { property.value[$0]?.scalarText }
      }
    }
    return (properties, document["root"]?.string.map { "\(device.prefix { $0 != "/" })/5/\($0)" })
  }

  private func name(_ given: String?, _ device: String) -> String? {
    given ?? device.split(separator: "/").last.map(String.init)
  }

  private func check(_ version: String?, isOneOf majors: [String], _ device: String) throws(Skipped)
  {
    guard !majors.contains(where: { version?.hasPrefix($0 + ".") == true }) else { return }
    throw Skipped(topic: device, reason: "Homie \((version ?? "").quoted) is not supported")
  }
}

extension Survey {
  /// Adds the properties of one device.
  fileprivate mutating func add(_ properties: [HomieProperty], root: String?) {
    let isController = properties.contains(where: \.mayBelongToDoor)
    for property in properties {
      do {
        var finding = try property.finding()
        if isController { finding.cautionIfItMayMoveDoor() }
        // A bridge's last will is the only word of its children's death.
        if let root, let own = finding.keys["availability"]?.array {
          let bridge = Preset.homieAvailability(of: root, in: finding.list)
          finding.keys["availability"] = .array(own + [bridge])
        }
        findings.append(finding)
      } catch {
        skipped.append(error)
      }
    }
  }
}
