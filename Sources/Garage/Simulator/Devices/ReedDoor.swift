import TextKit

/// One reed switch and a push button. `BASE/state` says `open` whenever the door is off the floor,
/// and any message at all on `BASE/set` is a press.
package final class ReedDoor: SimulatedDevice {
  package let reportTopics: [String]
  package let commandTopics: [String]
  private let motor: DoorMotor
  private var lastReport: String?

  package init(base: String, travelTime: Seconds) {
    reportTopics = ["\(base)/state"]
    commandTopics = ["\(base)/set"]
    motor = DoorMotor(travelTime: travelTime)
  }

  package func start(on wire: any Wire) {
    motor.start(on: wire) { [unowned self] in report(on: wire) }
    report(on: wire)
  }

  package func receive(_ payload: String, on topic: String) { motor.press() }

  private func report(on wire: any Wire) {
    let word = motor.isShut ? "closed" : "open"
    guard word != lastReport else { return }
    lastReport = word
    wire.publish(word, to: reportTopics[0], retained: true)
  }
}
