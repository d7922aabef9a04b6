import TextKit

/// A sensor that goes round a list of readings.
package final class SimulatedSensor: SimulatedDevice {
  package let reportTopics: [String]
  package let commandTopics: [String] = []
  private let readings: [String]
  private let interval: Seconds
  private var count: Int = 0

  package init(topic: String, readings: [String], interval: Seconds) {
    reportTopics = [topic]
    self.readings = readings
    self.interval = interval
  }

  /// Degrees Celsius that drift up and down.
  package static func thermometer(topic: String) -> SimulatedSensor {
    let readings = ["12.4", "12.5", "12.7", "12.8", "13.1", "12.9", "12.6", "12.5"]
    return SimulatedSensor(topic: topic, readings: readings, interval: 5)
  }

  /// Watts, as something heavy comes on and goes off again.
  package static func powerMeter(topic: String) -> SimulatedSensor {
    let watts = [
      212, 218, 209, 230, 264, 331, 402, 455, 471, 468, 440, 447, 409, 352, 301, 287, 296, 340, 377,
      361, 298, 251, 226,
    ]
    return SimulatedSensor(topic: topic, readings: watts.map { String($0) }, interval: 2)
  }

  /// Mostly `clear`, and now and then `motion`.
  package static func motionDetector(topic: String) -> SimulatedSensor {
    SimulatedSensor(topic: topic, readings: ["clear", "clear", "clear", "motion"], interval: 10)
  }

  package func start(on wire: any Wire) {
    guard !readings.isEmpty else { return }
    let report = { [unowned self] in
      wire.publish(readings[count % readings.count], to: reportTopics[0], retained: true)
      count += 1
    }
    report()
    wire.every(interval, report)
  }

  package func receive(_ payload: String, on topic: String) {}
}
