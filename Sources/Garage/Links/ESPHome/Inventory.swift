import ESPHome
import GarageCore
import JSON
import TextKit

/// What one connection has learned of a device, and what that means in garagectl's terms.
struct Inventory {
  static let capacity = 2000

  var info = DeviceInfo()
  private(set) var entities: [Entity] = []
  var others: [(kind: String, name: String)] = []
  private(set) var states: [Entity.ID: EntityState] = [:]
  private var places: [Entity.ID: Int] = [:]
  /// By the names that they go by, in lower case.
  private var names: [String: [Int]] = [:]

  subscript(id: Entity.ID) -> Entity? { places[id].map { entities[$0] } }

  mutating func add(_ entity: Entity) {
    guard places[entity.id] == nil else { return }
    places[entity.id] = entities.count
    for name in Set([name(of: entity), entity.name.trimmed()].map { $0.lowercased() }) {
      names[name, default: []].append(entities.count)
    }
    entities.append(entity)
  }

  /// Returns false for an entity that was not listed.
  mutating func note(_ state: EntityState, of id: Entity.ID) -> Bool {
    guard let entity = self[id] else { return false }
    // What a cover said before its controller had heard from the opener was only a guess.
    if states[id] == .isOn(false), state == .isOn(true), Self.isSyncSensor(named: entity.name) {
      for cover in entities where cover.id.kind == .cover && syncSensors(of: cover).contains(entity)
      {
        states[cover.id] = nil
      }
    }
    states[id] = state
    return true
  }

  var title: String { info.friendlyName.isEmpty ? info.name : info.friendlyName }

  /// What the config calls it. Two sub-devices may each have a `Door`.
  func name(of entity: Entity) -> String {
    let parts = [info.subDevices[entity.id.device] ?? "", entity.name].map { $0.trimmed() }
    return parts == ["", ""] ? title.trimmed() : parts.joined(separator: " ").trimmed()
  }

  func find(_ channel: Channel) throws(Failure) -> Entity {
    let isOfRole = { (entity: Entity) in channel.role.kinds.contains(entity.id.kind) }
    let named = channel.entity.map { (names[$0.lowercased()] ?? []).map { entities[$0] } }
    let found = (named ?? entities).filter(isOfRole)
    let exact = found.filter { name(of: $0) == channel.entity }
    if let only = [exact, found].first(where: { $0.count == 1 })?.first { return only }
    let role = channel.role.rawValue
    let all = entities.filter(isOfRole).map(name)
    let choice =
      all.isEmpty || all.count > 8
      ? "see `garagectl discover --esphome HOST`"
      : "set its entity to \(all.map(\.quoted).listed())"
    let subject = role + (channel.entity.map { " " + $0.quoted } ?? "")
    throw Failure(.usage, "has \(found.isEmpty ? "no" : "more than one") \(subject); \(choice)")
  }

  func obstructionSensors(of cover: Entity) -> [Entity] {
    sensors(beside: cover, named: Self.isObstructionSensor)
  }

  static func isObstructionSensor(named name: String) -> Bool {
    name.lowercased().firstRange(of: "obstruct") != nil
  }

  /// Konnected's blaQ has one. Until it is on, the controller has not heard from its opener.
  func syncSensors(of cover: Entity) -> [Entity] {
    sensors(beside: cover, named: Self.isSyncSensor)
  }

  private static func isSyncSensor(named name: String) -> Bool {
    name.lowercased().split(separator: " ").last == "synced"
  }

  private func sensors(beside cover: Entity, named isChosen: (String) -> Bool) -> [Entity] {
    entities.filter {
      $0.id.kind == .binarySensor && [0, cover.id.device].contains($0.id.device)
        && isChosen($0.name)
    }
  }

  /// The entities on whose states the message about this one depends, itself first.
  func parts(of entity: Entity) -> [Entity.ID] {
    let helpers =
      entity.id.kind == .cover ? obstructionSensors(of: entity) + syncSensors(of: entity) : []
    return ([entity] + helpers).map(\.id)
  }

  /// Nil until the entity has reported.
  func message(about entity: Entity, on topic: Topic) -> Message? {
    let text: String
    switch states[entity.id] {
    case nil: return nil
    case .cover(let position, let operation):
      return message(about: entity, at: position, operation, on: topic)
    case .isOn(let isOn): text = isOn ? "on" : "off"
    case .number(let number) where number.isFinite:
      text = Double(number).fixed(places: entity.decimals)
    case .text(let value) where !value.trimmed().isEmpty: text = value
    case .missing, .number, .text: text = "unknown"
    }
    return Message(topic: topic, payload: Array(text.utf8))
  }

  /// All of a door is one message, so that no part of it is ever seen without the others.
  private func message(
    about cover: Entity, at position: Float, _ operation: EntityState.Operation?, on topic: Topic
  ) -> Message {
    let isSynced = syncSensors(of: cover).allSatisfy { states[$0.id] == .isOn(true) }
    let isValid = (0...1).contains(position)
    let state: DoorState =
      switch operation {
      case _ where !isSynced: .unknown
      case .opening where !Firmware(self).guessesOpening: .opening
      case .closing: .closing
      case .idle where isValid, .opening where isValid:
        position == 0 ? .closed : position == 1 ? .open : .stopped
      default: .unknown
      }
    var json: JSONValue = ["state": .string(state.rawValue)]
    if cover.traits.contains(.position) {
      // Only the ends themselves may read as 0 and 100.
      let percent = Double(position * 1000).rounded() / 10
      let shown = position == 0 || position == 1 ? percent : min(max(percent, 0.1), 99.9)
      json["position"] = isValid && isSynced ? JSONValue(shown) : .null
    }
    let readings = obstructionSensors(of: cover).map { states[$0.id] }
    if readings.contains(.isOn(true)) {
      json["obstruction"] = "on"
    } else if readings.allSatisfy({ $0 == .isOn(false) }) {
      json["obstruction"] = "off"
    }
    var message = Message(topic: topic, payload: Array(json.compact.utf8))
    if cover.traits.contains(.assumesState) {
      message.decoded = Decoded(.door(state), marks: .assumed)
    }
    return message
  }
}
