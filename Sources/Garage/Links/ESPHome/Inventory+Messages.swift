import ESPHome
import GarageCore
import JSON
import TextKit

/// What the entities' states mean in garagectl's terms.
extension Inventory {
  /// Nil until the entity has reported.
  func message(about entity: Entity, on topic: Topic) -> Message? {
    let text: String
    switch states[entity.id] {
    case nil: return nil
    case .cover(let position, let operation):
      return message(about: entity, at: position, operation, on: topic)
    case let state where Channel(name: topic.name)?.role == .cover:
      let word = state == .isOn(true) ? "open" : state == .isOn(false) ? "closed" : "unknown"
      text = (["state": .string(word)] as JSONValue).compact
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
    var (position, operation) = (position, operation)
    if case let limits = limitSwitches.map({ states[$0.id] }), !limits.isEmpty {
      let places: [(top: Bool, bottom: Bool, at: Float)] = [
        (true, false, 1), (false, true, 0), (false, false, 0.5),
      ]
      position = places.first { limits == [.isOn($0.top), .isOn($0.bottom)] }?.at ?? -1
      operation = .idle
    } else if operation != nil, operation == Firmware(self).guessedMovement {
      operation = .idle
    }
    let settings = settings(of: cover)
    let isSynced = syncSensors(of: cover).allSatisfy { states[$0.id] == .isOn(true) }
    let isValid = (0...1).contains(position)
    let state: DoorState =
      switch operation {
      case _ where !isSynced: .unknown
      case .opening: .opening
      case .closing: .closing
      case .idle where isValid:
        position == 0 ? .closed : position == 1 ? .open : .stopped
      default: .unknown
      }
    var json: JSONValue = ["state": .string(state.rawValue)]
    if cover.traits.contains(.position) {
      // Only the ends themselves may read as 0 and 100.
      let percent = Double(position * 1000).rounded() / 10
      let shown = position == 0 || position == 1 ? percent : min(max(percent, 0.1), 99.9)
      let isMeasured = isValid && isSynced && (settings.sensing != .bothEnds || state.isAtAnEnd)
      json["position"] = isMeasured ? JSONValue(shown) : .null
    }
    let readings = obstructionSensors(of: cover).map { states[$0.id] }
    if readings.contains(.isOn(true)) {
      json["obstruction"] = "on"
    } else if !readings.isEmpty {
      json["obstruction"] = readings.allSatisfy { $0 == .isOn(false) } ? "off" : "unknown"
    }
    // Only a message that differs from the last is reported.
    if settings.togglesOnly { json["toggle_only"] = true }
    if settings.closingDelay > 0 { json["closing_delay"] = JSONValue(settings.closingDelay) }
    var message = Message(topic: topic, payload: Array(json.compact.utf8))
    message.decoded = Decoded(.door(state), settings: settings)
    return message
  }
}
