import JSON
import TextKit

/// A push-button opener with one reed switch, which travels for 8 s. A press starts it, stops it or
/// turns it round.
final class ReedDoor {
  /// From 0 at the bottom to 80 at the top.
  private(set) var height: Int
  private(set) var presses = 0
  /// With this it turns round just above the floor.
  var hasObstacle = false
  private var way = 0
  private var lastWay: Int
  private let home: Household
  private let name: String
  private let topic: String
  private let payload: String

  init(
    _ name: String = "left", isOpen: Bool, topic: String? = nil, payload: String = "PRESS",
    in home: Household
  ) {
    self.name = name
    self.topic = topic ?? "\(name)/set"
    self.payload = payload
    self.home = home
    height = isOpen ? 80 : 0
    lastWay = isOpen ? 1 : -1
    _ = home.listen(to: self.topic) { [self] in if $0 == payload { press() } }
    move()
  }

  func entry(_ extra: JSONValue = [:]) -> JSONValue {
    var entry = home.door(name, height == 0 ? "closed" : "open", extra)
    entry["command_topic"] = .string(topic)
    entry["payload_toggle"] = .string(payload)
    return entry
  }

  func press() {
    presses += 1
    way = way == 0 ? -lastWay : 0
    if way != 0 { lastWay = way }
  }

  private func move() {
    if hasObstacle, height == 5, way < 0 { (way, lastWay) = (1, 1) }
    let wasClosed = height == 0
    height += way
    if height == 0 || height == 80 { way = 0 }
    if wasClosed != (height == 0) {
      home.broker.publish("\(name)/state", height == 0 ? "closed" : "open", retain: true)
    }
    home.world.after(0.1, move)
  }
}
