import TextKit

/// What every simulated make of controller has: an id, a door, and a way to the broker.
class Firmware: SimulatedDevice {
  let id: String
  let motor: DoorMotor
  private(set) weak var wire: (any Wire)?
  private var wasShut = true

  required init(id: String, travelTime: Seconds) {
    self.id = id
    motor = DoorMotor(travelTime: travelTime)
  }

  var reportTopics: [String] { [] }
  var commandTopics: [String] { [] }

  final func start(on wire: any Wire) {
    self.wire = wire
    motor.start(on: wire) { [unowned self] in
      motionChanged()
      guard motor.isShut != wasShut else { return }
      wasShut = motor.isShut
      reedChanged()
    }
    connected()
  }

  func receive(_ payload: String, on topic: String) {}
  func connected() {}
  /// For a controller that the opener tells what it does.
  func motionChanged() {}
  /// For one that sees only whether the door is on the floor.
  func reedChanged() {}

  final func say(_ payload: String, on topic: String) {
    wire?.publish(payload, to: topic, retained: false)
  }

  final func retain(_ payload: String, on topic: String) {
    wire?.publish(payload, to: topic, retained: true)
  }
}
