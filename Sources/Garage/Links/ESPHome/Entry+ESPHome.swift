import GarageCore
import GarageKeys
import JSON
import TextKit

/// Reads a device's `esphome`.
extension Entry {
  package func esphomeCommandTopic(for kind: DeviceKind) throws(ConfigProblem) -> Topic? {
    try esphome(for: kind).map { $0.device.commandTopic(of: $0.channel) }
  }

  /// The device that its `esphome` leads to.
  package var esphomeAddress: String? {
    guard let settings = entries("esphome").first, let host = settings.choice("host") else {
      return nil
    }
    let bare = (try? settings.bareHost(host)) ?? host
    return ESPHomeDevice(host: bare, port: settings.integer("port"), key: nil).address
  }

  package var esphomeKey: String? { self["esphome"]?["key"]?.scalarText?.trimmed() }

  /// Of a whole config, the entries that are on an ESPHome device.
  package var esphomeEntries: [Entry] {
    ["doors", "sensors", "switches", "buttons"].flatMap(entries).filter { $0.esphomeAddress != nil }
  }

  /// Of a whole config, each device's key by its address. One of its entries holds it for all.
  package var esphomeKeys: [String: String] {
    esphomeEntries.reversed().reduce(into: [:]) { keys, entry in
      guard let address = entry.esphomeAddress, let key = entry.esphomeKey else { return }
      keys[address] = key
    }
  }

  /// This entry with its device's key, unless it has its own.
  package func withESPHomeKey(from keys: [String: String]) -> Entry {
    guard !keys.isEmpty, esphomeKey == nil, let key = esphomeAddress.flatMap({ keys[$0] }),
      ESPHomeDevice.isKey(key)
    else { return self }
    var value = JSONValue.object(members)
    value["esphome"]?["key"] = .string(key)
    return Entry(value, at: path)
  }

  /// Replaces the topics of a device that has the key.
  package func applyESPHome(to device: inout Device) throws(ConfigProblem) {
    guard let (place, channel) = try esphome(for: device.kind), device.kind != .button else {
      return
    }
    let topic = place.stateTopic(of: channel)
    device.sources = [Source(topic, isLenient: true)]
    guard var door = device.door, let settings = entries("esphome").first else { return }
    func source(_ path: String) -> Source {
      Source(topic, .paths([JSONPath(path)].compactMap { $0 }))
    }
    device.sources = [source("state")]
    door.position = PositionGauge(source("position"))
    let sensor = settings.text("obstruction").map { Channel(.sensor, entity: $0.trimmed()) }
    door.obstructions.append(
      Indicator(
        sensor.map { Source(place.stateTopic(of: $0)) } ?? source("obstruction"),
        words: PayloadMap([("on", true), ("off", false)])))
    var payloads: [DoorVerb: Payload] = [.open: "open", .close: "close"]
    if settings.flag("stop") == true { payloads[.stop] = "stop" }
    if door.actuator == nil {
      door.actuator = Door.Actuator(topic: place.commandTopic(of: channel), payloads: payloads)
      // Open and close are positions too, so on a push button a position has no direction either.
      if door.isDirectional { door.actuator?.positionTopic = place.commandTopic(of: channel) }
    }
    device.role = .door(door)
  }

  private func esphome(for kind: DeviceKind) throws(ConfigProblem) -> (
    device: ESPHomeDevice, channel: Channel
  )? {
    guard let settings = entries("esphome").first,
      let role = kind == .door ? .cover : Channel.Role(rawValue: kind.rawValue)
    else { return nil }
    // A door that is pressed elsewhere is only read here.
    let isRead = kind == .door && (self["command_topic"] != nil || self["relay"] != nil)
    if let rival = members.map(\.key).first(where: {
      self[$0] != nil && Self.competes($0, in: kind)
        && !(isRead && ($0 == "relay" || $0.hasSuffix("command_topic") || $0.hasPrefix("payload_")))
    }) {
      throw problem(rival, "does not go with esphome; keep one, or set this to null")
    }
    guard let name = settings.text("host")?.trimmed(), !name.isEmpty else {
      throw settings.problem(nil, "needs a host, such as garage.local")
    }
    let host = try settings.bareHost(name)
    let key = settings.text("key")?.trimmed()
    guard key.map(ESPHomeDevice.isKey) ?? true else {
      throw settings.problem("key", "is no ESPHome key; \(ESPHomeDevice.keyAdvice)")
    }
    let entity = settings.text("entity").flatMap { $0.trimmed().isEmpty ? nil : $0.trimmed() }
    guard entity != nil || role == .cover else {
      throw settings.problem(nil, "needs an entity; `garagectl discover --esphome HOST` finds them")
    }
    let device = ESPHomeDevice(host: host, port: settings.integer("port"), key: key)
    return (device, Channel(role, entity: entity))
  }

  /// Whether the key says where or in which words a device speaks, which the API settles.
  private static func competes(_ key: String, in kind: DeviceKind) -> Bool {
    let always = [
      "preset", "relay", "contact", "open_sensor", "closed_sensor", "request_topic", "json_path",
      "value_template", "set_position_topic", "state_topic",
    ]
    let words = [
      "payload_open", "payload_close", "payload_toggle", "payload_stop", "payload_press",
    ]
    return (always + words).contains(key) || key.hasSuffix("command_topic")
      || key.hasPrefix("state_") || key.hasPrefix("position_")
      || (kind == .switch && ["payload_on", "payload_off"].contains(key))
      || (kind == .door && ["report_interval", "expire_after"].contains(key))
  }
}
