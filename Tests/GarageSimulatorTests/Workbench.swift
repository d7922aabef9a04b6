import GarageSimulator
import TextKit

/// A wire with no broker, and a clock that the test turns.
final class Workbench: Wire {
  private(set) var now: Seconds = 0
  private var timers: [(due: Seconds, action: () -> Void)] = []
  private var published: [(topic: String, payload: String)] = []

  init(_ device: (any SimulatedDevice)? = nil) { device?.start(on: self) }

  func after(_ delay: Seconds, _ action: @escaping () -> Void) {
    timers.insert((now + delay, action), at: timers.count { $0.due <= now + delay })
  }

  func publish(_ payload: String, to topic: String, retained: Bool) {
    published.append((topic, payload))
  }

  func advance(by duration: Seconds) {
    let end = now + duration
    while let timer = timers.first, timer.due <= end {
      timers.removeFirst()
      now = timer.due
      timer.action()
    }
    now = end
  }

  /// What was published on `topic` since the last call.
  func take(_ topic: String) -> [String] {
    defer { published.removeAll { $0.topic == topic } }
    return published.filter { $0.topic == topic }.map(\.payload)
  }
}
