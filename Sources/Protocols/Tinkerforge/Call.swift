/// A function of a device, with its arguments.
package struct Call: Equatable, Sendable {
  package let uid: BrickletUID
  let function: UInt8
  var arguments: [UInt8] = []

  /// Has every device announce itself. It is the one call that gets no reply of its own.
  package static let enumerate: Call = Call(uid: .broadcast, function: 254)

  /// The first step of a login. The reply is four bytes.
  package static let serverNonce: Call = Call(uid: .brickd, function: 1)

  /// The second step. `digest` is the HMAC-SHA1 of the server's nonce and then the client's.
  package static func authenticate(clientNonce: [UInt8], digest: [UInt8]) -> Call {
    Call(uid: .brickd, function: 2, arguments: clientNonce + digest)
  }

  package static func identity(of uid: BrickletUID) -> Call { Call(uid: uid, function: 255) }

  func packet(sequence: UInt8) -> [UInt8] {
    let wantsReply: UInt8 = self == .enumerate ? 0 : 0x08
    let length = UInt8(8 + arguments.count)
    return uid.number.bytes + [length, function, sequence << 4 | wantsReply, 0] + arguments
  }
}

extension FixedWidthInteger {
  /// Little-endian, as all of the protocol is.
  var bytes: [UInt8] { withUnsafeBytes(of: littleEndian, Array.init) }

  init(bytes: ArraySlice<UInt8>) { self = bytes.reversed().reduce(0) { $0 << 8 | Self($1) } }
}
