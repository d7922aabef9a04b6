import GarageConfig
import GarageCore
import JSON
import SimulatedWorld
import Testing

/// Random configs get random edits. An entry is known by its title, which no edit changes, and the
/// config's reader says what each resolves to.
@Suite struct EditPropertyTests {
  @Test func anEditChangesOnlyWhatItNames() throws {
    var saved: [String: Int] = [:]
    for seed in 1...UInt64(150) {
      var random = SeededRandom(state: seed)
      var document = try JSONDocument(bytes: Array(random.config().pretty.utf8))
      for step in 1...6 {
        let before = try Config(document.root)
        let item = random.pick(ListItem.all(in: document.root).filter { $0.section.kind != nil })
        let edit = random.pick(["rename", "rename", "notifier", "remove", "add", "icon", "move"])
        let name = JSONValue.string(random.pick(SeededRandom.names))
        var edited = document
        do {
          switch edit {
          case "rename": try edited.change(item, by: [KeyChange(["name"], name)])
          case "notifier":
            try edited.change(
              ListItem("notifier:\(random.pick([1, 2]))", in: edited.root),
              by: [KeyChange(["name"], name)])
          case "remove": try edited.remove([item])
          case "add": try edited.add([["name": name, "title": "new \(step)"]], to: "sensors")
          case "icon": try edited.change(item, by: [KeyChange(["icon"], "x")])
          default: try edited.move(in: [.key(item.section.name)], from: item.index, to: 0)
          }
          try edited.settleMentions(since: document.root)
          _ = try Config(edited.root)
        } catch {
          // Only a name can be in the way.
          try #require(edit != "icon" && edit != "move", "seed \(seed): \(error)")
          continue
        }
        let after = try Config(edited.root)
        let gone = edit == "remove" ? item.value["title"]?.string : nil
        let lost = before.facts(without: gone).subtracting(after.facts(without: gone))
        try #require(lost == [], "seed \(seed), \(edit) \(item.name): \(edited.root.compact)")
        let copies = edited.root.compact.split(separator: SeededRandom.key).count - 1
        try #require(copies <= 1, "seed \(seed)")
        saved[edit, default: 0] += 1
        document = edited
      }
    }
    // Refusing every edit would keep the property too.
    #expect(saved.count == 6 && saved.values.allSatisfy { $0 >= 40 }, "\(saved)")
  }
}

extension Config {
  /// What the config means, by titles. A pattern may come to match more, so facts are only added.
  fileprivate func facts(without gone: String?) -> Set<String> {
    let title = { (name: String) in devices.first { $0.name == name }?.title ?? "the \(name)" }
    let address = { (name: String) in notifier(named: name)?.kind.destination ?? "" }
    var facts: [(about: [String], text: String)] = []
    for device in devices {
      let own = title(device.name)
      let keys = device.links.map { String(reflecting: $0) + Self.key(of: $0) }.sorted()
      let sent =
        device.controlMessages + [.open, .close].compactMap { device.door?.actuator?.commands[$0] }
      facts.append(([own], "reads \(device.sources), sends \(sent), on \(keys)"))
      for (index, step) in (device.scene?.steps ?? []).enumerated() {
        facts.append(([own], "step \(index): \(step.command) \(title(step.device.name))"))
      }
    }
    for screen in screens { facts += screen.tiles.map { ([title($0)], "is on \(screen.name)") } }
    for rule in alerts {
      // A pattern, which has no message here, lets its devices go.
      let about = rule.message == nil ? [title(rule.device)] : []
      let alert = "\(title(rule.device)) \(rule.condition) for \(rule.delay)"
      facts.append((about, "\(alert) tells \(rule.notifiers.map(address))"))
      for condition in rule.conditions {
        let test = condition.text.dropFirst(condition.device.name.count)
        facts.append((about + [title(condition.device.name)], "\(alert) if \(test)"))
      }
    }
    return Set(facts.filter { !$0.about.contains { $0 == gone } }.map { "\($0.about) \($0.text)" })
  }

  private static func key(of link: LinkID) -> String {
    link.endpoint.map { "\(Mirror(reflecting: $0).children.map(\.value))" } ?? ""
  }
}

extension SeededRandom {
  fileprivate static let key = String(repeating: "k", count: 43) + "="
  /// Some are patterns, parts of conditions, or each other's beginnings.
  fileprivate static let names = [
    "a", "A", "a not", "a b", "b", "broker", "x-1", "x-2", "x-3", "x-*", "on", "for", "shed/leak",
    "c", "d", "e", "f", "g", "h", "i", "j", "k",
  ]

  fileprivate mutating func config() -> JSONValue {
    while true {
      let config = draft()
      if (try? Config(config)) != nil { return config }
    }
  }

  private mutating func draft() -> JSONValue {
    var names = Self.names.filter { !["A", "x-*", "broker"].contains($0) }.shuffled(using: &self)
    var hasKey = false
    func entry(_ keys: JSONValue) -> JSONValue {
      var entry = keys
      entry["name"] = .string(names.removeLast())
      entry["title"] = .string("title \(names.count)")
      if keys["esphome"] != nil, !hasKey {
        entry["esphome"]?["key"] = .string(Self.key)
        hasKey = true
      }
      return entry
    }
    let board = { (entity: Int) -> JSONValue in
      ["esphome": ["host": "board", "entity": .string("e\(entity)")]]
    }
    let sensors = (1...4).map {
      entry(
        pick([
          [:], [:], ["state_topic": .string("s/\($0)")], ["state_topic": .null], board($0),
          ["preset": "tasmota", "id": "t"],
          ["preset": "zigbee2mqtt", "id": "z", "state_topic": .null],
        ]))
    }
    let switches = (5...6).map {
      entry(pick([[:], ["command_topic": .string("c/\($0)")], board($0)]))
    }
    let (slider, button) = (entry([:]), entry(["command_topic": "relay"]))
    func name(of entries: [JSONValue]) -> String {
      let name = pick(entries)["name"]?.string ?? ""
      return chance(0.2) ? name.uppercased() : name
    }
    let door = entry(
      chance(0.5)
        ? ["sensor": .string(name(of: sensors)), "button": .string(name(of: [button]))]
        : ["state_topic": "door", "command_topic": "door/set"])
    let steps: JSONValue = [
      "set \(name(of: switches)) off", "set \(name(of: [slider])) 5", "close \(name(of: [door]))",
    ]
    let alerts: [JSONValue] = [
      [
        "device": .string(name(of: sensors)), "state": "wet", "for": 1, "message": "m",
        "if": ["\(name(of: sensors)) not dry for 5m", "\(name(of: switches)) on"], "notify": "one",
      ],
      [
        "device": "x-*", "below": 20, "for": 2, "if": "\(pick([name(of: sensors), "x-?"])) above 1",
      ],
      ["device": "broker", "for": 3, "message": "m", "notify": ["TWO", "one"]],
    ]
    return [
      "doors": [door], "sensors": .array(sensors), "switches": .array(switches),
      "sliders": [slider],
      "buttons": [button], "scenes": [entry(["steps": steps])],
      "screens": [["name": "main", "tiles": [.string(name(of: sensors + switches)), "x-*"]]],
      "notifiers": [
        ["name": "one", "type": "mail", "to": "first"],
        ["name": "two", "type": "mail", "to": "second"],
      ], "alerts": .array(alerts.filter { _ in chance(0.8) }),
    ]
  }
}
