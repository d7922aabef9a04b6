import ESPHome
import GarageCore
import GarageDevices
import JSON
import SystemKit
import TextKit

/// Turns the entities of one device into entries for the config. Looking changes nothing on it.
package final class ESPHomeSurvey {
  private let device: ESPHomeDevice
  private var done: ((Result<Survey, Failure>) -> Void)?
  private var connection: ESPHomeConnection?
  @AutoCancel private var limit: Cancellable?

  /// `done` runs by `deadline`, an uptime.
  @discardableResult
  package init(
    of device: ESPHomeDevice, deadline: Seconds, on system: System,
    done: @escaping (Result<Survey, Failure>) -> Void
  ) {
    self.device = device
    self.done = done
    let connection = ESPHomeConnection(to: device, on: system, handle: handle)
    self.connection = connection
    limit = system.scheduler.at(deadline) { [self] in finish(.failure(connection.silence)) }
  }

  private func handle(_ update: ESPHomeConnection.Update) {
    guard let connection else { return }
    switch update {
    case .listed:
      connection.send(.disconnect)
      finish(.success(survey(of: connection.inventory)))
    case .pong, .state: break
    case .ended(let failure): finish(.failure(failure))
    }
  }

  private func finish(_ result: Result<Survey, Failure>) {
    limit = nil
    connection.take()?.close()
    done.take()?(result)
  }

  private func survey(of inventory: Inventory) -> Survey {
    var survey = Survey()
    let hasCover = inventory.entities.contains { $0.id.kind == .cover }
    for entity in inventory.entities {
      do {
        var finding = try finding(for: entity, in: inventory)
        if hasCover { finding.cautionIfItMayMoveDoor() }
        survey.findings.append(finding)
      } catch {
        survey.skipped.append(error)
      }
    }
    survey.skipped += inventory.others.map {
      Skipped(topic: "\($0.kind) \($0.name.quoted)", reason: "garagectl has no such kind")
    }
    return survey
  }

  private func finding(for entity: Entity, in inventory: Inventory) throws(Skipped) -> Finding {
    let name = inventory.name(of: entity)
    guard let role = Channel.Role.allCases.first(where: { $0.kinds.contains(entity.id.kind) })
    else {
      throw Skipped(
        topic: "\(entity.id.kind.rawValue) \(name.quoted)", reason: "garagectl has no such kind")
    }
    let channel = Channel(role, entity: name)
    guard !name.isEmpty, (try? inventory.find(channel)) == entity else {
      throw Skipped(topic: channel.name, reason: "it has no name of its own")
    }
    var settings: JSONValue = ["host": .string(device.host)]
    if device.port != ESPHomeDevice.usualPort { settings["port"] = JSONValue(device.port) }
    settings["key"] = device.key.map(JSONValue.string)
    settings["entity"] = .string(name)
    let lists: [Channel.Role: ConfigList] = [.cover: .doors, .switch: .switches, .button: .buttons]
    var finding = Finding(
      topic: device.commandTopic(of: channel).name, list: lists[role] ?? .sensors,
      title: Title.joining([inventory.title, name]), keys: ["esphome": settings])
    finding.isDisabled = entity.traits.contains(.disabledByDefault)
    finding.part = Finding.Part(
      entity.id.kind == .light ? "light" : entity.deviceClass, of: device.address)
    switch entity.id.kind {
    case .cover: try describe(&finding, as: entity, in: inventory)
    case .sensor where !entity.unit.isEmpty:
      finding.keys["unit_of_measurement"] = .string(entity.unit)
    case .binarySensor:
      let isObstruction = Inventory.isObstructionSensor(named: entity.name)
      finding.keys["payload_on"] = "on"
      finding.keys["payload_off"] = "off"
      finding.keys["map"] = DeviceClass.words(
        of: isObstruction ? DeviceClass.obstruction : entity.deviceClass, on: "on", off: "off")
    default: break
    }
    return finding
  }

  private func describe(_ finding: inout Finding, as cover: Entity, in inventory: Inventory)
    throws(Skipped)
  {
    let firmware = Firmware(inventory)
    finding.caution = try DeviceClass.caution(
      aboutCover: cover.deviceClass.isEmpty ? nil : cover.deviceClass,
      isAssumed: cover.traits.contains(.assumesState), at: finding.topic)
    if [.guess, .topSwitch].contains(inventory.settings(of: cover).sensing) {
      finding.keys["assume_closed"] = false
    }
    let (isDirectional, hasStop, text) = firmware.assumption
    finding.assumption = text
    if isDirectional { finding.keys["directional"] = true }
    if hasStop, cover.traits.contains(.stop) { finding.keys["esphome"]?["stop"] = true }
    if firmware.warningTime > 0 {
      finding.keys["travel_time"] = JSONValue(Door().travelTime + firmware.warningTime)
    }
  }
}
