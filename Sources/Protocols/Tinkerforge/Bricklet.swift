import TextKit

/// A device whose identity is known. A function number means different things on different models,
/// so only this type builds the calls for a relay or an input.
package struct Bricklet: Equatable, Sendable {
  package enum Role: String, Sendable {
    case relay, contact
  }

  package enum Model: UInt16, CaseIterable, Sendable {
    case quadRelay = 225
    case quadRelay2 = 2102
    case digitalIn4 = 223
    case digitalIn4v2 = 2100
    case io4 = 29
    case io4v2 = 2111

    package var role: Role { self == .quadRelay || self == .quadRelay2 ? .relay : .contact }

    package var name: String {
      switch self {
      case .quadRelay: "Industrial Quad Relay"
      case .quadRelay2: "Industrial Quad Relay 2.0"
      case .digitalIn4: "Industrial Digital In 4"
      case .digitalIn4v2: "Industrial Digital In 4 2.0"
      case .io4: "IO-4"
      case .io4v2: "IO-4 2.0"
      }
    }
  }

  package static let channels: ClosedRange<Int> = 0...3
  /// A pulse of no length would close a first-version relay for good.
  package static let pulseTimes: ClosedRange<Seconds> = 0.1...5

  package let uid: BrickletUID
  /// Tinkerforge's number for the kind of device.
  package let deviceID: UInt16
  package let firmware: String

  /// From the reply to `Call.identity`.
  package init?(uid: BrickletUID, identity: [UInt8]) {
    guard identity.count == 25 else { return nil }
    self.uid = uid
    firmware = identity[20..<23].map(String.init).joined(separator: ".")
    deviceID = UInt16(bytes: identity[23...])
  }

  package var model: Model? { Model(rawValue: deviceID) }

  package var modelName: String { model?.name ?? "device of type \(deviceID)" }

  /// Closes a channel, and has the Bricklet itself release it. Nil unless this is a relay and both
  /// values are in range.
  package func pulse(channel: Int, for time: Seconds) -> Call? {
    guard Self.channels.contains(channel), Self.pulseTimes.contains(time) else { return nil }
    let milliseconds = UInt32((time * 1000).rounded()).bytes
    let mask = UInt16(1 << channel).bytes
    switch model {
    case .quadRelay: return Call(uid: uid, function: 3, arguments: mask + mask + milliseconds)
    case .quadRelay2:
      return Call(uid: uid, function: 3, arguments: [UInt8(channel), 1] + milliseconds)
    default: return nil
    }
  }

  /// Reads all channels, and changes nothing.
  package var readLevels: Call? {
    model.map { Call(uid: uid, function: $0 == .digitalIn4 || $0 == .digitalIn4v2 ? 1 : 2) }
  }

  /// Whether a channel is high in the reply to `readLevels`. Nil for a reply of the wrong size.
  package func isHigh(channel: Int, in reply: [UInt8]) -> Bool? {
    guard reply.count == (model == .quadRelay || model == .digitalIn4 ? 2 : 1) else { return nil }
    return reply[0] >> channel & 1 == 1
  }
}
