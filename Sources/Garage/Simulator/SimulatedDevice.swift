import TextKit

/// The firmware of one pretend device on a broker. A new controller is one class of this kind.
package protocol SimulatedDevice: AnyObject {
  /// Where it publishes. These must be empty at the start, and are cleared at the end.
  var reportTopics: [String] { get }
  /// Where it listens, without wildcards. These must be empty at the start too.
  var commandTopics: [String] { get }

  /// Powers up. Called once, when the topics have proved to be free.
  func start(on wire: any Wire)
  /// A message on one of the `commandTopics`.
  func receive(_ payload: String, on topic: String)
}

/// Time as a simulated device sees it, so that a test can turn it by hand.
package protocol Timeline: AnyObject {
  var now: Seconds { get }
  /// Never runs `action` once the simulation has ended.
  func after(_ delay: Seconds, _ action: @escaping () -> Void)
}

/// A simulated device's way to the broker.
package protocol Wire: Timeline {
  func publish(_ payload: String, to topic: String, retained: Bool)
}

extension Timeline {
  /// Runs `action` after each `interval`, until the simulation ends.
  package func every(_ interval: Seconds, _ action: @escaping () -> Void) {
    after(interval) { [weak self] in
      action()
      self?.every(interval, action)
    }
  }
}
