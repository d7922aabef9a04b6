import TextKit

/// The AdaBox003 garage monitor: two doors, each with a reed switch and a relay on its button.
/// It retains nothing, and reports both doors on a heartbeat.
package final class AdaBox: SimulatedDevice {
  package let reportTopics: [String]
  package let commandTopics: [String]
  package let motors: [DoorMotor]
  private let heartbeat: Seconds
  private var wire: (any Wire)?
  private var lastReports: [String?] = [nil, nil]
  private var lastPulses: [Seconds] = []
  private var heartbeatCount: Int = 0

  package init(username: String, travelTime: Seconds, heartbeat: Seconds = 10) {
    reportTopics = ["left", "right"].map { "\(username)/feeds/\($0)-reed" }
    commandTopics = ["left", "right"].map { "\(username)/feeds/\($0)-open-close" }
    motors = reportTopics.map { _ in DoorMotor(travelTime: travelTime) }
    self.heartbeat = heartbeat
  }

  package func start(on wire: any Wire) {
    self.wire = wire
    lastPulses = [wire.now, wire.now]
    for door in motors.indices {
      motors[door].start(on: wire) { [unowned self] in
        guard word(for: door) != lastReports[door] else { return }
        report(door)
        awaitHeartbeat()
      }
    }
    beat()
  }

  /// The firmware parses a number, so any word reads as 0. A 0 more than 6 s after the last press
  /// also presses: the firmware assumes that it missed the 1 before it.
  package func receive(_ payload: String, on topic: String) {
    guard let door = commandTopics.firstIndex(of: topic), let now = wire?.now else { return }
    let number = Int(payload.trimmed().prefix { $0 == "-" || $0.isNumber }) ?? 0
    guard number != 0 || now - lastPulses[door] > 6 else { return }
    lastPulses[door] = now
    motors[door].press()
  }

  private func word(for door: Int) -> String { motors[door].isShut ? "Closed" : "Open" }

  private func report(_ door: Int) {
    lastReports[door] = word(for: door)
    wire?.publish(word(for: door), to: reportTopics[door], retained: false)
  }

  private func beat() {
    motors.indices.forEach(report)
    awaitHeartbeat()
  }

  /// Restarts the heartbeat timer, which both doors share.
  private func awaitHeartbeat() {
    heartbeatCount += 1
    wire?.after(heartbeat) { [weak self, heartbeatCount] in
      if self?.heartbeatCount == heartbeatCount { self?.beat() }
    }
  }
}
