import JSON
import TextKit

/// A household with a door that reports each state, a buzzer, a lamp and some sensors.
final class RuledGarage {
  static let night: JSONValue = ["name": "night", "when": "left open for 1m", "do": "close left"]
  static let lamp: JSONValue = ["name": "lamp", "when": "left not closed", "do": "set lamp on"]
  static let arrive: JSONValue = ["name": "arrive", "when": "car home", "do": "open left"]

  let home: Household
  /// Where a close ends.
  var closesTo = "closed"
  private var neighbours: [Household] = []
  private(set) var presses: () -> [String] = { [] }
  private(set) var buzzes: () -> [String] = { [] }
  private(set) var lamp: () -> [String] = { [] }

  init(_ rules: JSONValue..., door state: String = "closed", alerts: JSONValue = []) {
    home = Household()
    home.broker.retained = ["motion": "clear", "car": "away", "beam": "clear"]
    configure(rules, door: state, alerts: alerts)
    buzzes = home.listen(to: "buzzer")
    lamp = home.listen(to: "lamp/set") { [home] in home.broker.publish("lamp", $0, retain: true) }
    presses = home.listen(to: "left/set") { [unowned self] in
      guard $0 != "STOP" else { return }
      let end = $0 == "OPEN" ? "open" : closesTo
      home.broker.publish("left/state", $0 == "OPEN" ? "opening" : "closing", retain: true)
      home.world.after(5) { [home] in home.broker.publish("left/state", end, retain: true) }
    }
  }

  func configure(
    _ rules: [JSONValue], door state: String?, alerts: JSONValue = [], in other: Household? = nil
  ) {
    let keys: JSONValue = [
      "directional": true, "payload_stop": "STOP", "state_opening": "opening",
      "obstruction_topic": "beam", "close_warning": ["topic": "buzzer", "payload_off": "OFF"],
    ]
    (other ?? home).configure([
      "doors": [home.door("left", state ?? home.broker.retained["left/state"], keys)],
      "sensors": [
        ["name": "motion", "availability_topic": "motion/link"], ["name": "car"],
        ["name": "bell", "event": true],
      ],
      "switches": [["name": "lamp"]], "notifiers": [Household.hook], "alerts": alerts,
      "rules": .array(rules),
    ])
  }

  /// Another machine with the same door.
  func neighbour(rules: [JSONValue] = []) -> Household {
    let other = Household("laptop", beside: home)
    neighbours.append(other)
    configure(rules, door: nil, in: other)
    return other
  }

  /// Somebody uses the remote.
  func move(to state: String) {
    home.say("left/state", state == "open" ? "opening" : "closing")
    home.say("left/state", state)
    home.pass(3)
  }

  /// Sets the wall clock to a time of day.
  func setClock(_ hour: Seconds, _ minute: Seconds, _ second: Seconds = 0, day: Seconds = 0) {
    home.machine.wallOffset =
      (20833 + day) * 86400 + hour * 3600 + minute * 60 + second - home.world.now
  }

  func restart(_ watcher: Household.Run) throws -> Household.Run {
    watcher.program.process.kill()
    return try home.watch()
  }
}

extension JSONValue {
  func with(_ more: JSONValue) -> JSONValue {
    var merged = self
    for member in more.members ?? [] { merged[member.key] = member.value }
    return merged
  }
}
