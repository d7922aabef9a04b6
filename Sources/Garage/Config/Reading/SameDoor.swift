import GarageCore
import TextKit

extension [Device] {
  /// Works out which of the doors with one relay are the same door. Those share their
  /// safeguards, and the others learn that they are on one board.
  mutating func joinDoors(canonical: (Topic) -> Topic) {
    shareRelays(canonical: canonical)
    var boards: [Topic: [Int]] = [:]
    for (index, device) in enumerated() {
      if let actuator = device.door?.actuator {
        boards[Topic(actuator.relay, on: actuator.topic.link), default: []].append(index)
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

  /// An entry with a topic for each command has the relay of any other that is moved by one of them.
  private mutating func shareRelays(canonical: (Topic) -> Topic) {
    var relays: [Topic: String] = [:]
    let doors = indices.compactMap { index in self[index].door?.actuator.map { (index, $0) } }
    for (index, actuator) in doors.filter({ $1.topics.count == 1 })
      + doors.filter({ $1.topics.count > 1 })
    {
      let stop = actuator.commands[.stop]?.topic
      let moving = actuator.topics.filter { $0 == actuator.topic || $0 != stop }
        .map { canonical(Topic(actuator.rules[$0]?.relay ?? $0.name, on: $0.link)) }
      let relay = moving.lazy.compactMap { relays[$0] }.first ?? moving[0].name
      for topic in moving where relays[topic] == nil { relays[topic] = relay }
      guard relay != actuator.relay, var door = self[index].door else { continue }
      door.actuator?.relay = relay
      self[index].role = .door(door)
    }
  }

  /// Two entries are two doors only if both report, from different sources, and are moved by
  /// different payloads. A relay of a known make has one pulse, whatever it is sent.
  private func groups(of entries: [Int]) -> [[Int]] {
    guard entries.allSatisfy({ !self[$0].sources.isEmpty }),
      self[entries[0]].commandTopic?.link.has(.pushButton) == false,
      entries.allSatisfy({ self[$0].door?.actuator?.isOfKnownMake == false })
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
    let sensors = names.map { self[$0] }.reduce(into: [Device]()) { kept, next in
      if !next.sources.isEmpty, !kept.contains(where: next.isRead(like:)) { kept.append(next) }
    }
    for index in names {
      guard var door = self[index].door else { continue }
      door.obstructions = obstructions
      door.closeWarnings = warnings
      door.actuator?.board = board
      door.otherSensors = sensors.filter { !$0.isRead(like: self[index]) }.map(\.closedSensors)
      self[index].role = .door(door)
      self[index].availability = availability
    }
  }
}

extension Device {
  /// For each of a door's sources, the payloads that say whether it is closed.
  fileprivate var closedSensors: [Indicator] {
    guard let door else { return [] }
    return sources.map { source in
      let index = source.endSwitch
      let words: [(String, Bool)] =
        switch door.sense {
        case .words:
          door.states.entries.filter { $0.meaning.isKnown && !$0.meaning.isMoving }
            .map { ($0.payload, $0.meaning == .closed) }
        case .endSwitches(let all):
          all[index].entries.filter { index > 0 || $0.meaning }.map {
            ($0.payload, index > 0 && $0.meaning)
          }
        case .position:
          door.position.map { [($0.closed.plainText, true), ($0.open.plainText, false)] } ?? []
        }
      return Indicator(source, words: PayloadMap(words))
    }
  }

  fileprivate var commands: [Publication] { door?.actuator.map { Array($0.commands.values) } ?? [] }
}
