import TextKit

/// A controller that reports all five states on `BASE/state`, and obeys `OPEN`, `CLOSE` and `STOP`
/// on `BASE/set`.
package final class ReportingDoor: SimulatedDevice {
  package let reportTopics: [String]
  package let commandTopics: [String]
  private let motor: DoorMotor

  package init(base: String, travelTime: Seconds) {
    reportTopics = ["\(base)/state"]
    commandTopics = ["\(base)/set"]
    motor = DoorMotor(travelTime: travelTime)
  }

  package func start(on wire: any Wire) {
    let report = { [unowned self] in
      wire.publish(motor.motion.rawValue, to: reportTopics[0], retained: true)
    }
    motor.start(on: wire, changed: report)
    report()
  }

  package func receive(_ payload: String, on topic: String) {
    switch payload {
    case "OPEN": motor.open()
    case "CLOSE": motor.close()
    case "STOP": motor.stop()
    default: break
    }
  }
}
