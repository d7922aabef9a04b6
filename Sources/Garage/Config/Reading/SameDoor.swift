import GarageCore

extension [Device] {
  /// Works out which of the doors with one command topic are the same door. Those share their
  /// safeguards, and the others learn that they are on one board.
  mutating func joinDoors(canonical: (Topic) -> Topic) {
    shareLocks()
    var boards: [Topic: [Int]] = [:]
    for (index, device) in enumerated() {
      if let topic = device.door?.actuator?.topic {
        boards[canonical(topic), default: []].append(index)
      }
    }
    for entries in boards.values where entries.count > 1 {
      let doors = groups(of: entries)
      let places = Door.Board.places(
        for: doors.map { names in
          let key = names.flatMap { self[$0].movingPayloads }.map(\.text).min() ?? ""
          return (key, Set(names.flatMap { self[$0].commands }))
        })
      for (names, place) in zip(doors, places) { join(names, on: doors.count > 1 ? place : nil) }
    }
  }

  /// An entry with a topic for each command takes the lock of any other that is moved by one of
  /// them. One that has only a `command_topic` keeps its own, which release 1.0 takes too.
  private mutating func shareLocks() {
    var keys: [Topic: Topic] = [:]
    let doors = indices.compactMap { index in self[index].door?.actuator.map { (index, $0) } }
    let (plain, split) = (
      doors.filter { $1.topics.count == 1 }, doors.filter { $1.topics.count > 1 }
    )
    for (index, actuator) in plain + split {
      let stop = actuator.commands[.stop]?.topic
      let moving = actuator.topics.filter { $0 == actuator.topic || $0 != stop }
      let key = moving.lazy.compactMap { keys[$0] }.first ?? actuator.topic
      for topic in moving where keys[topic] == nil { keys[topic] = key }
      guard key != actuator.topic, var door = self[index].door else { continue }
      door.actuator?.topic = key
      self[index].role = .door(door)
    }
  }

  /// Two entries are two doors only if both report, from different sources, and are moved by
  /// different payloads. A relay has one pulse, whatever its length.
  private func groups(of entries: [Int]) -> [[Int]] {
    guard entries.allSatisfy({ !self[$0].sources.isEmpty }),
      self[entries[0]].commandTopic?.link.has(.pushButton) == false
    else { return [entries] }
    var leaders = Dictionary(uniqueKeysWithValues: zip(entries, entries))
    func leader(of entry: Int) -> Int {
      var found = entry
      while let next = leaders[found], next != found { found = next }
      leaders[entry] = found
      return found
    }
    var firstWith: [String: Int] = [:]
    for entry in entries {
      let traits =
        self[entry].sourcePlaces.map { "source \($0)" }
        + self[entry].movingPayloads.map { "payload \($0.text)" }
      for trait in traits {
        guard let other = firstWith.updateValue(entry, forKey: trait) else { continue }
        let first = leader(of: other)
        leaders[leader(of: entry)] = first
      }
    }
    return [[Int]](Dictionary(grouping: entries, by: leader).values)
  }

  private mutating func join(_ names: [Int], on board: Door.Board?) {
    func merged<Item: Equatable>(_ list: (Device) -> [Item]) -> [Item] {
      names.flatMap { list(self[$0]) }.reduce(into: []) { if !$0.contains($1) { $0.append($1) } }
    }
    let availability = merged(\.availability)
    let obstructions = merged(\.obstructions)
    let warnings = merged { $0.door?.closeWarnings ?? [] }
    for index in names {
      guard var door = self[index].door else { continue }
      door.obstructions = obstructions
      door.closeWarnings = warnings
      door.actuator?.board = board
      self[index].role = .door(door)
      self[index].availability = availability
    }
  }
}

extension Device {
  fileprivate var commands: [Publication] { door?.actuator.map { Array($0.commands.values) } ?? [] }
}
