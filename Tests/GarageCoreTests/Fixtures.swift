import GarageCore
import TextKit

extension Instant {
  static func at(_ uptime: Seconds) -> Instant {
    Instant(uptime: uptime, wall: 1_800_000_000 + uptime)
  }
}

extension Device {
  /// A door on `door/state` and `door/set` that travels for 20 s and settles in 2.
  static func door(_ adjust: (inout Door) -> Void = { _ in }) -> Device {
    let payloads: [DoorVerb: String] = [
      .open: "OPEN", .close: "CLOSE", .stop: "STOP", .trigger: "PRESS",
    ]
    var door = Door(actuator: Door.Actuator(topic: Topic("door/set"), payloads: payloads))
    door.travelTime = 20
    adjust(&door)
    return Device("door", .door(door), sources: [Source(Topic("door/state"))])
  }

  static let directionalDoor = door { $0.isDirectional = true }

  static func sensor(_ name: String) -> Device {
    Device(name, .sensor(Sensor()), sources: [Source(Topic(name))])
  }
}

/// SplitMix64, so that a failing seed can be run again.
struct SeededRandom: RandomNumberGenerator {
  var state: UInt64

  mutating func next() -> UInt64 {
    state &+= 0x9E37_79B9_7F4A_7C15
    let mixed = (state ^ (state >> 30)) &* 0xBF58_476D_1CE4_E5B9
    let twice = (mixed ^ (mixed >> 27)) &* 0x94D0_49BB_1331_11EB
    return twice ^ (twice >> 31)
  }

  mutating func chance(_ probability: Double) -> Bool {
    Double.random(in: 0..<1, using: &self) < probability
  }

  mutating func pick<Element>(_ elements: [Element]) -> Element {
    elements[Int.random(in: elements.indices, using: &self)]
  }
}
