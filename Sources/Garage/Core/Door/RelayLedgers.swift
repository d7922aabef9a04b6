import JSON

/// The ledgers of the doors that one relay may move: one for each broker address, and for each door
/// of a board. They share a file and a lock.
package struct RelayLedgers: Equatable, Sendable {
  private struct Entry: Equatable {
    let broker: String
    let channel: String
    var ledger: DoorLedger
  }

  package static let version: Int = 2

  private var entries: [Entry] = []

  package init() {}

  package var holds: [Hold] { entries.flatMap(\.ledger.holds.all) }

  /// `stored` gives the ledger of a door that has none here yet.
  package func ledger(of door: DoorID, at now: Instant, stored: () -> DoorLedger?) -> DoorLedger {
    let own = index(of: door)
    var ledger = own.map { entries[$0].ledger } ?? stored() ?? DoorLedger()
    for (index, other) in entries.enumerated() where index != own {
      guard other.channel == door.channel || other.channel.isEmpty || door.channel.isEmpty else {
        continue
      }
      let isOnOurBroker = other.broker == door.broker
      // The config has gained or lost another door of the board.
      if isOnOurBroker, own == nil {
        ledger.failedCloses += other.ledger.failedCloses
        for hold in other.ledger.holds.all { ledger.holds.merge(hold, at: now) }
      }
      guard let press = other.ledger.movement(at: now) else { continue }
      let hasLease = other.ledger.sightings.all.contains { $0.topic.commandID == press.commandID }
      ledger.neighbours.append(
        .init(press: press, isOnOurBroker: isOnOurBroker, hasLease: hasLease))
    }
    return ledger
  }

  package mutating func set(_ ledger: DoorLedger, of door: DoorID) {
    if let index = index(of: door) { entries.remove(at: index) }
    entries.append(Entry(broker: door.broker, channel: door.channel, ledger: ledger))
  }

  /// Calls off the warnings of each close that may be for this door.
  package mutating func callOffWarnings(of door: DoorID, at now: Instant) -> Bool {
    let channels = [door.channel, ""]
    return entries.indices.count {
      (door.channel.isEmpty || channels.contains(entries[$0].channel))
        && entries[$0].ledger.callOffWarnings(at: now)
    } > 0
  }

  private func index(of door: DoorID) -> Int? {
    entries.firstIndex { $0.broker == door.broker && $0.channel == door.channel }
  }

  package init?(json: JSONValue, coder: InstantCoder) {
    guard let doors = json["doors"]?.array else { return nil }
    for door in doors {
      guard let broker = door["broker"]?.string, let channel = door["channel"]?.string,
        let ledger = door["ledger"].flatMap({ DoorLedger(json: $0, coder: coder) })
      else { return nil }
      entries.append(Entry(broker: broker, channel: channel, ledger: ledger))
    }
  }

  package func json(coder: InstantCoder) -> JSONValue {
    let doors = entries.map { entry -> JSONValue in
      [
        "broker": .string(entry.broker), "channel": .string(entry.channel),
        "ledger": entry.ledger.json(coder: coder),
      ]
    }
    return ["version": JSONValue(Self.version), "doors": .array(doors)]
  }
}
