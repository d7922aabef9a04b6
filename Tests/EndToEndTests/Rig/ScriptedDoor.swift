import Foundation
import JSON

/// A door on the broker that counts every press. It uses `NAME/state`, `NAME/set`, `NAME/online`
/// and `NAME/obstruction`, and retains what it reports.
final class ScriptedDoor: Sendable {
  enum Behaviour {
    /// Takes any word as a press, says `opening` or `closing`, and arrives after `travel`.
    case reporting(travel: Double = 0.2)
    /// Takes any word as a press, and says `open` unless it is at the bottom.
    case oneSwitch(travel: Double = 0.2)
    /// Never moves by itself: the test calls `report`.
    case manual
  }

  let name: String
  let client: Client
  private let behaviour: Behaviour
  private let position: Shared<String?>

  /// With a nil `state` the door has not reported yet.
  init(as client: Client, name: String, state: String?, _ behaviour: Behaviour) throws {
    self.name = name
    self.behaviour = behaviour
    position = Shared(state)
    self.client = client
    client.onMessage { _ in self.move() }
    try client.subscribe(commandTopic)
    try client.publish(availabilityTopic, "online", retain: true)
    if let state { try report(state) }
  }

  var stateTopic: String { "\(name)/state" }
  var commandTopic: String { "\(name)/set" }
  var availabilityTopic: String { "\(name)/online" }
  var obstructionTopic: String { "\(name)/obstruction" }

  /// What it last reported.
  var state: String? { position.value }

  /// The payload of every press that the broker has taken so far.
  var presses: [String] {
    get throws {
      try client.settle()
      return client.texts(on: commandTopic)
    }
  }

  /// The door's entry in a config, with `keys` on top. Its travel time outlasts any slow machine.
  func entry(_ keys: JSONValue = [:]) -> JSONValue {
    let usual: JSONValue = [
      "name": .string(name), "state_topic": .string(stateTopic),
      "command_topic": .string(commandTopic), "availability_topic": .string(availabilityTopic),
      "travel_time": 50, "settle_time": 0.1,
    ]
    return usual.merging(keys)
  }

  func report(_ states: String...) throws {
    for state in states {
      position.value = state
      try client.publish(stateTopic, state, retain: true)
    }
  }

  func setOnline(_ isOnline: Bool) throws {
    try client.publish(availabilityTopic, isOnline ? "online" : "offline", retain: true)
  }

  /// Waits until the door has had `count` presses in all.
  func expectPress(count: Int = 1) throws {
    try waitUntil("press \(count) of \(name)") { client.texts(on: commandTopic).count >= count }
  }

  private func move() {
    let isRising = state == "closed"
    switch behaviour {
    case .reporting(let travel):
      say(isRising ? "opening" : "closing")
      say(isRising ? "open" : "closed", after: travel)
    case .oneSwitch(let travel):
      if isRising { say("open") } else { say("closed", after: travel) }
    case .manual: break
    }
  }

  private func say(_ state: String) {
    position.value = state
    client.send(stateTopic, state, retain: true)
  }

  private func say(_ state: String, after delay: Double) {
    Thread.detachNewThread {
      letPass(delay)
      self.say(state)
    }
  }
}

extension JSONValue {
  /// This object with the members of `other` on top.
  func merging(_ other: JSONValue) -> JSONValue {
    var merged = self
    for member in other.members ?? [] { merged[member.key] = member.value }
    return merged
  }
}
