import TextKit

/// What every simulated make of controller has: an id, a door, and a broker connection.
class Firmware: SimulatedDevice {
  let id: String
  let motor: DoorMotor
  /// One of its `SimulatedController`'s modes, or nil for its usual settings.
  let mode: SimulatedController.Mode?
  private(set) weak var wire: (any Wire)?
  private var wasShut = true

  required init(id: String, travelTime: Seconds, mode: SimulatedController.Mode? = nil) {
    self.id = id
    self.mode = mode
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
  /// Called when the door starts or stops, for a controller that knows the opener's state.
  func motionChanged() {}
  /// Called when the door leaves or reaches the floor, for a controller with only a reed switch.
  func reedChanged() {}

  final func say(_ payload: String, on topic: String) {
    wire?.publish(payload, to: topic, retained: false)
  }

  final func retain(_ payload: String, on topic: String) {
    wire?.publish(payload, to: topic, retained: true)
  }
}
