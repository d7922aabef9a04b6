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
    let payloads: [DoorVerb: Payload] = [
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
