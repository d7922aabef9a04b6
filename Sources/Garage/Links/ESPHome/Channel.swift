import ESPHome
import GarageCore

/// One entity as the config names it. Its `name` is the topic that its states come on.
struct Channel: Hashable {
  enum Role: String, CaseIterable {
    case cover, sensor, `switch`, button

    var kinds: [Entity.Kind] {
      switch self {
      case .cover: [.cover]
      case .sensor: [.binarySensor, .sensor, .textSensor]
      case .switch: [.switch, .light]
      case .button: [.button]
      }
    }
  }

  let role: Role
  /// Nil for the only one of its role.
  let entity: String?

  init(_ role: Role, entity: String?) {
    self.role = role
    self.entity = entity
  }

  init?(name: String) {
    guard let role = Role(rawValue: String(name.prefix { $0 != " " })) else { return nil }
    let rest = name.dropFirst(role.rawValue.count + 1)
    guard rest.isEmpty || (rest.hasPrefix("'") && rest.hasSuffix("'")) else { return nil }
    self.init(role, entity: rest.isEmpty ? nil : String(rest.dropFirst().dropLast()))
  }

  var name: String { role.rawValue + (entity.map { " '\($0)'" } ?? "") }
}

extension Topic {
  /// Whether this commands an ESPHome control that is named like a door's button, as ratgdo's
  /// `Toggle door` is. The API tells nothing else of what a control does.
  package var isNamedLikeDoorButton: Bool {
    guard link.has(.identifiesDoors) else { return false }
    let entity = name.lowercased().split(separator: "'").dropFirst().dropLast().joined()
    let words = entity.split { !$0.isLetter }
    return words.contains { ["door", "gate", "toggle", "relay", "open", "close"].contains($0) }
      && !words.contains { ["light", "lamp", "led", "lock", "only", "query", "bell"].contains($0) }
  }
}
