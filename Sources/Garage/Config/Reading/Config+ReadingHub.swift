import GarageCore
import GarageHub
import GarageKeys
import TextKit

extension Config {
  /// Reads `publish`. What would be unsafe is left out, so that the doors can still be used.
  mutating func readHub(in root: Entry) throws(ConfigProblem) {
    guard let entry = root.entries("publish").first else { return }
    let prefix = (entry.text("prefix") ?? Hub.defaultPrefix).trimmed { $0 == "/" }
    guard (1...200).contains(prefix.utf8.count), !prefix.hasPrefix("$") else {
      throw entry.problem("prefix", "must have 1 to 200 bytes, and cannot start with $")
    }
    var found: [ConfigProblem] = []
    defer { (warnings, faults) = (warnings + found, faults + found) }
    let index = NameIndex(devices.map(\.name))
    var names: [String] = []
    var taken: Set<Int> = []
    for name in entry.texts("doors") {
      if let position = index.position(of: name), devices[position].kind == .door {
        if taken.insert(position).inserted { names.append(devices[position].name) }
      } else if found.count < ConfigProblem.mostWarnings {
        found.append(
          entry.problem("doors", "has \(name.quoted), which is no door; see `garagectl list`"))
      }
    }
    var hub = Hub(prefix: prefix, doors: names)
    hub.announces = entry.flag("discovery") ?? true
    let asked = entry.texts("allow").map { $0.trimmed().lowercased() }
    for verb in Hub.Verb.allCases where asked.contains(verb.rawValue) {
      guard login?.scope.contains(where: { $0.rawValue == verb.rawValue }) == true else {
        hub.allowed.insert(verb)
        continue
      }
      hub.guarded.insert(verb)
      found.append(
        entry.problem(
          "allow",
          "cannot have \(verb.rawValue), as no hub can pass the user check; take it out of that"
            + " list, or out of login.scope"))
    }
    if let topic = hub.clash {
      let text = "overlaps \(topic), which is in other use; choose one such as \(Hub.defaultPrefix)"
      return found.append(entry.problem("prefix", text))
    }
    guard !names.isEmpty else { return }
    let users = usersOfTopics
    if broker == nil || broker?.service != nil {
      found.append(entry.problem(nil, "needs a broker that retains; see `garagectl broker`"))
    } else if let topic = hub.allTopics.first(where: { !users.values(matching: $0).isEmpty }) {
      found.append(
        entry.problem(
          nil,
          "cannot use \(topic.quoted), a topic of \(users.values(matching: topic)[0]);"
            + " choose another prefix"))
    } else {
      self.hub = hub
    }
  }

  /// The topics on which a message of ours could move a device or pass for a door's report, each
  /// with the name of its user.
  package var usersOfTopics: FilterIndex<String> {
    var users = FilterIndex<String>()
    for filter in LeaseTopic.filters { users.add("the lease", for: filter) }
    for device in devices {
      var topics = [device.commandTopic, device.request?.topic].compactMap { $0 }
      if let door = device.door {
        let indicators =
          device.availability + door.obstructions + [door.openerLink].compactMap { $0 }
        let sources =
          device.sources + indicators.map(\.source) + [door.position?.source].compactMap { $0 }
        topics += sources.map(\.topic) + door.closeWarnings.map(\.signal.topic)
        topics += door.actuator.map { $0.topics + $0.filters } ?? []
      }
      for topic in topics where topic.link == .broker { users.add(device.name, for: topic.name) }
    }
    return users
  }
}
