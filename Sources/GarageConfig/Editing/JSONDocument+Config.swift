import GarageCore
import JSON
import TextKit

/// One key to set or, with no value, to remove. The path starts at the entry.
package struct KeyChange: Equatable, Sendable {
  package var path: [JSONStep]
  package var value: JSONValue?

  package init(_ path: [JSONStep], _ value: JSONValue?) {
    self.path = path
    self.value = value
  }
}

extension JSONDocument {
  package mutating func apply(_ changes: [KeyChange], at entry: [JSONStep]) throws(JSONError) {
    for change in changes {
      if let value = change.value {
        try set(value, at: entry + change.path)
      } else {
        try remove(at: entry + change.path)
      }
    }
  }

  /// Gives an item another name. It stays the same device, and what named it still does.
  package mutating func rename(_ item: ListItem, to name: String) throws(JSONError) {
    try set(.string(name), at: item.path + ["name"])
    let isNamedAfterTopic =
      [.sensor, .switch, .slider].contains(item.section.kind)
      && (try? Config(root))?.devices.first { $0.name == name }?.sources.first?.topic.name == name
    if isNamedAfterTopic, item.value["state_topic"] == nil, item.value["preset"] == nil {
      try set(.string(item.name), at: item.path + ["state_topic"])
    }
    for path in references(to: item) { try set(.string(name), at: path) }
  }

  private func references(to item: ListItem) -> [[JSONStep]] {
    let keys = item.section.name == "notifiers" ? ["notify"] : ["device", "devices", "tiles"]
    func search(_ value: JSONValue, at path: [JSONStep], isReference: Bool) -> [[JSONStep]] {
      switch value {
      case .string(let text):
        isReference && text.trimmed().lowercased() == item.name.lowercased() ? [path] : []
      case .array(let items):
        items.enumerated().flatMap { search($1, at: path + [.index($0)], isReference: isReference) }
      case .object(let members):
        members.flatMap {
          search($0.value, at: path + [.key($0.key)], isReference: keys.contains($0.key))
        }
      default: []
      }
    }
    return ConfigSection.all.filter(\.isList).flatMap { section in
      search(root[section.name] ?? .null, at: [.key(section.name)], isReference: false)
    }
  }
}
