/// A Tinkerforge device's address: base 58 for people, 32 bits on the wire.
package struct BrickletUID: Hashable, Sendable, CustomStringConvertible {
  static let broadcast: BrickletUID = BrickletUID(number: 0)
  static let brickd: BrickletUID = BrickletUID(number: 1)
  private static let digits: [UInt8] = Array(
    "123456789abcdefghijkmnopqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ".utf8)

  let number: UInt32

  init(number: UInt32) { self.number = number }

  /// Nil for anything but base 58, and for the addresses of brickd and of all devices at once.
  package init?(_ text: String) {
    var value: UInt64 = 0
    for character in text.utf8 {
      guard let digit = Self.digits.firstIndex(of: character),
        value <= (UInt64.max - UInt64(digit)) / 58
      else { return nil }
      value = value * 58 + UInt64(digit)
    }
    number = UInt32(exactly: value) ?? Self.folding(value)
    guard number > Self.brickd.number else { return nil }
  }

  package var description: String {
    let quotients = sequence(first: Int(number)) { $0 < 58 ? nil : $0 / 58 }
    return String(decoding: quotients.map { Self.digits[$0 % 58] }.reversed(), as: UTF8.self)
  }

  /// Reduces the 64-bit UID of an early device to the 32 bits that the protocol uses.
  private static func folding(_ value: UInt64) -> UInt32 {
    let low = UInt32(truncatingIfNeeded: value)
    let high = UInt32(value >> 32)
    let bottom: UInt32 = (low & 0xFFF) | (low & 0x0F00_0000) >> 12
    let top: UInt32 = (high & 0x3F) << 16 | (high & 0xF_0000) << 6 | (high & 0x3F00_0000) << 2
    return bottom | top
  }
}
