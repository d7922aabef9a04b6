import GarageKeys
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
    let before = try? Config(root)
    try set(.string(name), at: item.path + ["name"])
    let isNamedAfterTopic =
      [.sensor, .switch, .slider].contains(item.section.kind)
      && (try? Config(root))?.devices.first { $0.name == name }?.sources.first?.topic.name == name
    if isNamedAfterTopic, item.value["state_topic"] == nil, item.value["preset"] == nil {
      try set(.string(item.name), at: item.path + ["state_topic"])
    }
    for mention in mentions(of: item) + conditions(about: item, in: before) {
      try set(.string(mention.before + name + mention.after), at: mention.path)
    }
  }

  /// Removes an item, and its tiles. An alert or a scene is the user's to change.
  package mutating func remove(_ item: ListItem) throws(JSONError) {
    for mention in mentions(of: item).reversed() where mention.path.contains("tiles") {
      try remove(at: mention.path)
    }
    let published = Entry(path: [], members: root.members ?? []).entries("publish")
    for (path, name) in published.flatMap({ $0.items("doors") }).reversed()
    where item.section.kind == .door
      && name.scalarText?.trimmed().lowercased() == item.name.lowercased()
    {
      try remove(at: path)
    }
    try remove(at: item.path)
  }

  /// Writes down each alert's name that a change of the list would otherwise give to another.
  package mutating func keepAlertNames(of old: Config, in oldRoot: JSONValue, now new: Config)
    throws(JSONError)
  {
    let entries = { (root: JSONValue) in
      Entry(path: [], members: root.members ?? []).items("alerts")
    }
    var names: [String: [String]] = [:]
    for (entry, rule) in zip(entries(oldRoot), old.alertEntries).reversed() {
      names[entry.value.compact, default: []].append(rule.name)
    }
    for (entry, rule) in zip(entries(root), new.alertEntries) {
      guard let name = names[entry.value.compact]?.popLast(), name != rule.name,
        name.hasPrefix(rule.plainName)
      else { continue }
      try set(.string(name), at: entry.path + ["name"])
    }
  }

  private func conditions(about item: ListItem, in config: Config?)
    -> [(path: [JSONStep], before: String, after: String)]
  {
    let alerts = Entry(path: [], members: root.members ?? []).entries("alerts")
    return alerts.flatMap { $0.items("if") }.compactMap { path, value in
      let text = (value.scalarText ?? "").trimmed()
      guard item.section.kind != nil, text.lowercased().hasPrefix(item.name.lowercased() + " "),
        (try? config?.conditions(in: text))?.first?.device.name == item.name
      else { return nil }
      return (path, "", String(text.dropFirst(item.name.count)))
    }
  }

  /// Each text that names `item`, with what it has on either side of the name.
  private func mentions(of item: ListItem) -> [(path: [JSONStep], before: String, after: String)] {
    let paths: [(String, String)] =
      item.section.kind != nil
      ? [("alerts", "device"), ("screens", "tiles"), ("scenes", "steps")]
        + ["sensor", "top_sensor", "button"].map { ("doors", $0) }
      : item.section.name == "notifiers" ? [("alerts", "notify")] : []
    let top = Entry(path: [], members: root.members ?? [])
    return paths.flatMap { list, key in
      top.entries(list).flatMap { $0.items(key) }.compactMap { path, value in
        var words = (value.scalarText ?? "").split(separator: " ")[...]
        let verb = key == "steps" ? words.popFirst() : nil
        // A value follows the name in `set`, and a control or action follows an agent's.
        let extras =
          (verb?.lowercased() == "set" ? 1 : 0)
          + (verb != nil && item.section.kind == .agent ? 1 : 0)
        let rest = words.suffix(extras).map { " \($0)" }.joined()
        words = words.dropLast(extras)
        guard words.joined(separator: " ").lowercased() == item.name.lowercased() else {
          return nil
        }
        return (path, verb.map { "\($0) " } ?? "", rest)
      }
    }
  }
}
