import GarageCore
import GarageKeys
import GarageLinks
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

  /// Changes an item's keys, and nothing else. Under another name it stays the same device, and what
  /// named it still does.
  package mutating func change(_ item: ListItem, by changes: [KeyChange]) throws {
    let old = root
    try apply(changes, at: item.path)
    try settleSecrets(of: item, after: changes, since: old)
    let entries = Entry(root).entries(item.section.name)
    guard let entry = entries.first(where: { $0.path == item.path }),
      let oldName = item.value["name"]?.scalarText?.trimmed(),
      let name = entry.text("name")?.trimmed(), name != oldName
    else { return }
    if let kind = item.section.kind, !changes.contains(where: { $0.path == ["state_topic"] }),
      Topic.fault(in: oldName) == nil,
      (try? entry.withPreset(for: kind, username: "any"))?.isNamedAfterTopic(as: kind) == true
    {
      try set(.string(oldName), at: item.path + ["state_topic"])
    }
    let isNotifier = item.section.name == ConfigSection.notifiers.name
    guard isNotifier || item.section.kind != nil else { return }
    try carry([oldName: name], ofNotifiers: isNotifier, since: old)
  }

  /// Removes items, which must all have been found in the document as it is now.
  package mutating func remove(_ items: [ListItem]) throws(JSONError) {
    for item in items.sorted(by: { $0.index > $1.index }) { try remove(at: item.path) }
    for entry in items.map({ Entry($0.value) }) {
      try keepESPHomeKey(entry.esphomeKey, at: entry.esphomeAddress)
    }
  }
}
