import GarageCore
import TextKit

/// One Tinkerforge Bricklet, and the brickd that it is behind. Each has a link of its own, so that
/// one which is missing takes no other down.
struct BrickletEndpoint: Endpoint {
  enum Purpose: String, Sendable {
    case relay, contact
  }

  let purpose: Purpose
  let uid: String
  let daemon: Brickd

  var description: String { "\(purpose.rawValue) \(uid) at \(daemon)" }

  var traits: LinkID.Traits { purpose == .relay ? .pushButton : [] }

  /// Its name keys a door's lock, so it leaves out the host, which has many spellings.
  func topic(channel: Int) -> Topic { Topic(stem + String(channel), on: LinkID(self)) }

  func channel(of topic: String) -> Int? { topic.after(prefix: stem).flatMap { Int($0) } }

  /// What a contact reports.
  static func payload(isHigh: Bool) -> String { isHigh ? "high" : "low" }

  private var stem: String { "\(purpose.rawValue) \(uid) channel " }
}

/// Where Tinkerforge's daemon listens.
package struct Brickd: Hashable, Sendable, CustomStringConvertible {
  package static let usualPort: Int = 4223

  package var host: String
  package var port: Int
  package var secret: String?

  package var description: String { HostAndPort.text(host, port) }
}
