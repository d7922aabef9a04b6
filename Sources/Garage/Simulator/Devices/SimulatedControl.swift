import TextKit

/// A switch, slider or button. It listens on `TOPIC/set`, and reports the outcome on `TOPIC`.
package final class SimulatedControl: SimulatedDevice {
  package let reportTopics: [String]
  package let commandTopics: [String]
  private var value: String
  /// The value that a payload leads to, or nil for one that the device ignores.
  private let next: (_ payload: String, _ value: String) -> String?
  private var wire: (any Wire)?

  private init(topic: String, value: String, next: @escaping (String, String) -> String?) {
    reportTopics = [topic]
    commandTopics = ["\(topic)/set"]
    self.value = value
    self.next = next
  }

  /// Takes `on` and `off`.
  package static func onOffSwitch(topic: String) -> SimulatedControl {
    SimulatedControl(topic: topic, value: "off") { payload, _ in
      ["on", "off"].contains(payload) ? payload : nil
    }
  }

  /// Takes a number from 0 to 100.
  package static func slider(topic: String) -> SimulatedControl {
    SimulatedControl(topic: topic, value: "40") { payload, _ in
      Double(decimal: payload).map { min(100, max(0, $0)).plainText }
    }
  }

  /// Takes any payload as a press, and reports how many there have been.
  package static func button(topic: String) -> SimulatedControl {
    SimulatedControl(topic: topic, value: "0") { _, presses in Int(presses).map { String($0 + 1) } }
  }

  package func start(on wire: any Wire) {
    self.wire = wire
    wire.publish(value, to: reportTopics[0], retained: true)
  }

  package func receive(_ payload: String, on topic: String) {
    guard let outcome = next(payload, value) else { return }
    value = outcome
    wire?.publish(value, to: reportTopics[0], retained: true)
  }
}
