import ESPHome
import GarageCore
import GarageDevices
import TextKit

/// What one connection has learned of a device.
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
    if let old = states[id], old != state, state == .isOn(true),
      Self.isSyncSensor(named: entity.name)
    {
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

  func entity(_ kind: Entity.Kind, _ name: String) -> Entity? {
    names[name.lowercased()]?.lazy.map { entities[$0] }.first { $0.id.kind == kind }
  }

  func find(_ channel: Channel) throws(Failure) -> Entity {
    if channel.role == .cover, let name = channel.entity, entity(.cover, name) == nil,
      let contact = entity(.binarySensor, name)
    {
      guard DeviceClass.isContact(contact.deviceClass) else {
        throw Failure(
          .usage,
          "does not say which word of \(name.quoted) means closed; add it as a sensor, and the"
            + " door with --sensor and --state-closed")
      }
      return contact
    }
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
      : "name \(all.map(\.quoted).listed()) in the config"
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
    guard entity.id.kind == .cover else { return [entity.id] }
    let sensors = obstructionSensors(of: entity) + syncSensors(of: entity) + limitSwitches
    return ([entity] + sensors + [toggleOnlySwitch, closingDelay].compactMap { $0 }).map(\.id)
  }
}
