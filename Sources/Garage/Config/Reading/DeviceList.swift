import AdafruitIO
import GarageCore
import GarageKeys
import GarageLinks
import JSON
import TextKit

/// Collects the devices of all lists, and checks what no single entry can show.
struct DeviceList {
  private struct Item {
    let device: Device
    let entry: Entry
    /// A preset knows which message on a door's command topic is only a question.
    let isRequestFromPreset: Bool
    let nearMiss: (path: [JSONStep], meant: String)?
  }

  private var items: [Item] = []
  private var names: Set<String> = []
  private let username: String?
  private let isAdafruit: Bool

  private let root: Entry

  init(account: Account, broker: Broker?, in root: Entry) {
    self.root = root
    username = account.username
    isAdafruit = broker?.service == .adafruit
  }

  mutating func add(_ written: Entry, as kind: DeviceKind) throws(ConfigProblem) {
    let entry = try written.withPreset(for: kind, username: username)
    // A scene that is one message passes every check that a button does.
    let isMessage = kind == .scene && entry["command_topic"] != nil
    var device = try entry.device(of: isMessage ? .button : kind)
    try entry.applyAdafruitRules(to: &device, account: isAdafruit ? username ?? "" : nil)
    if kind == .door, entry.hasParts { try entry.addParts(to: &device, find: part) }
    guard names.insert(device.name.lowercased()).inserted else {
      throw entry.problem("name", "\(device.name.quoted) is taken; names must differ in all lists")
    }
    let isFromPreset = ["request_topic", "request_payload"].allSatisfy {
      written[$0] == nil && entry[$0] != nil
    }
    // A part's request is checked with that part.
    let isFromPart = entry["request_topic"] == nil && entry.hasParts
    let miss = kind == .door ? written.nearMiss(among: ConfigKey.door) : nil
    items.append(
      Item(
        device: device, entry: entry, isRequestFromPreset: isFromPreset || isFromPart,
        nearMiss: miss))
  }

  /// Reads a device ahead of its turn, for a door that is made of it.
  private func part(_ name: String, among kinds: [DeviceKind]) throws(ConfigProblem) -> Device? {
    for kind in kinds {
      let list = root.entries(kind.list?.rawValue ?? "")
      guard let written = list.first(where: { $0.choice("name") == name.lowercased() }) else {
        continue
      }
      let entry = try written.withPreset(for: kind, username: username)
      var device = try entry.device(of: kind)
      try entry.applyAdafruitRules(to: &device, account: isAdafruit ? username ?? "" : nil)
      return device
    }
    return nil
  }

  /// For each control that a door has for its button, that door.
  private var buttons: [String: String] {
    items.reduce(into: [:]) { buttons, item in
      guard item.device.kind == .door, let name = item.entry.choice("button") else { return }
      buttons[name] = item.device.name
    }
  }

  /// The devices, once it is sure that only the door machine can reach a door.
  func finished(warnings: inout [ConfigProblem]) throws(ConfigProblem) -> [Device] {
    var doors: [Topic: Device] = [:]
    for item in items {
      for topic in item.device.door?.actuator?.topics ?? [] {
        doors[canonical(topic)] = item.device
      }
    }
    let buttons = buttons
    for item in items {
      let device = item.device
      var aims = [
        (key: "request_topic", topic: item.isRequestFromPreset ? nil : device.request?.topic)
      ]
      let isDoors = device.kind == .door || buttons[device.name.lowercased()] != nil
      aims.append(("command_topic", isDoors ? nil : device.commandTopic))
      for warning in device.door?.closeWarnings ?? [] {
        aims.append(("close_warning", warning.signal.topic))
      }
      for (key, topic) in aims {
        guard let door = topic.flatMap({ doors[canonical($0)] }) else { continue }
        throw item.entry.problem(
          key,
          "is the command topic of the door \(door.name), which any message may move;"
            + " use another topic, and open, close or trigger for the door")
      }
    }
    var devices = items.map(\.device)
    markPresses(in: &devices, warnings: &warnings)
    devices.joinDoors { canonical($0) }
    markMisspelt(in: &devices, warnings: &warnings)
    return devices
  }

  /// A door's safeguards hold for all of its names, and so does the doubt about one.
  private func markMisspelt(in devices: inout [Device], warnings: inout [ConfigProblem]) {
    for (index, item) in items.enumerated() {
      guard let (path, meant) = item.nearMiss else { continue }
      let problem = ConfigProblem(path, "is not a known key, and probably means \(meant)")
      let feed = isAdafruit ? item.device.commandTopic.map(canonical) : nil
      for other in devices.indices
      where other == index || devices[other].sharesRelay(with: devices[index])
        || (feed != nil && devices[other].commandTopic.map(canonical) == feed)
      {
        devices[other].misspelling = problem.text
      }
      if let place = warnings.firstIndex(where: { $0.path == path }) {
        warnings[place].message += " Until that is mended, \(item.device.name) is not moved"
      }
    }
  }

  /// Finds what reaches a door's relay by another topic than the door's own.
  private func markPresses(in devices: inout [Device], warnings: inout [ConfigProblem]) {
    var doors = FilterIndex<Device>()
    var controllers: [LinkID: String] = [:]
    for device in devices {
      if let link = device.door?.actuator?.topic.link { controllers[link] = device.name }
      for filter in device.door?.actuator?.filters ?? [] { doors.add(device, for: filter.name) }
    }
    func door(pressedBy messages: [Publication]) -> String? {
      messages.lazy.compactMap { message in
        doors.values(matching: message.topic.name).first {
          $0.door?.actuator?.meaning(of: message.payload.text, on: message.topic) == .press
        }
      }.first?.name
    }
    let buttons = buttons
    for (index, item) in items.enumerated() {
      devices[index].pressedDoor = buttons[item.device.name.lowercased()]
      let controlMessages = devices[index].pressedDoor == nil ? item.device.controlMessages : []
      func warn(_ key: String, _ door: String, _ result: String) {
        warnings.append(
          item.entry.problem(
            key, "can pulse the relay of the door \(door), so \(result); remove it"))
      }
      if let door = door(pressedBy: controlMessages) {
        devices[index].pressedDoor = door
        warn("command_topic", door, "\(item.device.name) is never used")
      }
      if let topic = controlMessages.first?.topic, topic.isNamedLikeDoorButton,
        let door = controllers[topic.link]
      {
        devices[index].pressedDoor = door
        warn("esphome", door, "\(item.device.name) is never used")
      }
      if !item.isRequestFromPreset,
        let door = item.device.request.flatMap({ door(pressedBy: [$0]) })
      {
        devices[index].request = nil
        warn("request_topic", door, "it is never sent")
      }
      if let door = door(pressedBy: item.device.door?.closeWarnings.map(\.signal) ?? []) {
        warn("close_warning", door, "\(item.device.name) cannot be closed")
      }
    }
  }

  /// Adafruit IO has several topics for each feed.
  private func canonical(_ topic: Topic) -> Topic {
    isAdafruit ? Topic(Feed.canonical(topic.name), on: topic.link) : topic
  }
}
