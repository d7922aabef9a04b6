import GarageCore
import JSON
import SystemKit
import TextKit

/// What this machine has found out about one broker's lease. It is a file, so that one command pays
/// for finding out, and none can be talked out of a lease that works.
package struct LeaseStanding {
  private static let retryTime: Seconds = 86400

  private let path: String
  private let system: System

  package init(path: String, on system: System) {
    self.path = path
    self.system = system
  }

  private var stored: JSONValue? { system.files.json(at: path, limit: 4096) }

  package var wasGiven: Bool { stored?["given"] == true }

  /// What the broker has answered within the last day.
  var obstacle: LeaseObstacle? {
    guard let stored, let time = stored["time"]?.double,
      abs(system.scheduler.wall - time) < Self.retryTime
    else { return nil }
    return stored["obstacle"]?.string.flatMap(LeaseObstacle.init)
  }

  /// Nil says that the lease was given, which nothing takes back.
  func note(_ obstacle: LeaseObstacle?) {
    guard !wasGiven, let lock = try? system.files.lock(for: path, timeout: 1) else { return }
    defer { lock.cancel() }
    let json: JSONValue = [
      "version": 1, "given": .bool(obstacle == nil), "obstacle": JSONValue(obstacle?.rawValue),
      "time": JSONValue(system.scheduler.wall),
    ]
    // Without the file, the next command only has to find out again.
    if !wasGiven { try? system.files.save(json, to: path) }
  }
}
