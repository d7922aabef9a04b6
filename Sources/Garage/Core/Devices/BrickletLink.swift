import TextKit

/// One Tinkerforge Bricklet, and the brickd that it is behind. Each has a link of its own, so that
/// one which is missing takes no other down.
package struct BrickletLink: Hashable, Sendable, CustomStringConvertible {
  package enum Purpose: String, Sendable {
    case relay, contact
  }

  package var purpose: Purpose
  package var uid: String
  package var daemon: Brickd

  package init(_ purpose: Purpose, uid: String, daemon: Brickd) {
    self.purpose = purpose
    self.uid = uid
    self.daemon = daemon
  }

  package var description: String { "\(purpose.rawValue) \(uid) at \(daemon)" }

  /// Its name keys a door's lock, so it leaves out the host, which has many spellings.
  package func topic(channel: Int) -> Topic { Topic(stem + String(channel), on: .bricklet(self)) }

  package func channel(of topic: String) -> Int? { topic.after(prefix: stem).flatMap { Int($0) } }

  /// What a contact reports.
  package static func payload(isHigh: Bool) -> String { isHigh ? "high" : "low" }

  /// What a relay is sent.
  package static func payload(pulse: Seconds) -> String { "pulse \(pulse.plainText)s" }

  package static func pulse(in payload: String) -> Seconds? {
    payload.after(prefix: "pulse ").flatMap(Seconds.init(duration:))
  }

  private var stem: String { "\(purpose.rawValue) \(uid) channel " }
}

/// Where Tinkerforge's daemon listens.
package struct Brickd: Hashable, Sendable, CustomStringConvertible {
  package static let usualPort: Int = 4223

  package var host: String
  package var port: Int
  package var secret: String?

  package init(host: String, port: Int = usualPort, secret: String? = nil) {
    self.host = host
    self.port = port
    self.secret = secret
  }

  package var description: String { "\(host.contains(":") ? "[\(host)]" : host):\(port)" }
}
