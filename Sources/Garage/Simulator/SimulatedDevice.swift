import TextKit

/// The firmware of one simulated device on a broker. A new controller is one class of this kind.
package protocol SimulatedDevice: AnyObject {
  /// The topics that it publishes to. These must be empty at the start, and are cleared at the end.
  var reportTopics: [String] { get }
  /// The topics that it subscribes to, without wildcards. These must be empty at the start too.
  var commandTopics: [String] { get }

  /// Powers up. Called once, after the topics were found to be empty.
  func start(on wire: any Wire)
  /// A message on one of the `commandTopics`.
  func receive(_ payload: String, on topic: String)
}

/// Time as a simulated device sees it, so that a test can advance it.
package protocol Timeline: AnyObject {
  var now: Seconds { get }
  /// Never runs `action` once the simulation has ended.
  func after(_ delay: Seconds, _ action: @escaping () -> Void)
}

/// A simulated device's connection to the broker.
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
