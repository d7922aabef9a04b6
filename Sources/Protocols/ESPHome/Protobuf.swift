/// The fields of one protobuf message, by number. One that is left out reads as zero.
struct Protobuf {
  private var numbers: [UInt64: UInt64] = [:]
  private var blocks: [UInt64: [ArraySlice<UInt8>]] = [:]

  /// Nil if the bytes are no protobuf.
  init?(_ bytes: ArraySlice<UInt8>) {
    var rest = bytes
    while !rest.isEmpty {
      guard let tag = rest.popVarint() else { return nil }
      let field = tag >> 3
      switch tag & 7 {
      case 0:
        guard let number = rest.popVarint() else { return nil }
        numbers[field] = number
      case 1, 5:
        guard let block = rest.pop(tag & 7 == 1 ? 8 : 4) else { return nil }
        numbers[field] = block.reversed().reduce(0) { $0 << 8 | UInt64($1) }
      case 2:
        guard let size = rest.popVarint(), let block = rest.pop(Int(clamping: size)) else {
          return nil
        }
        blocks[field, default: []].append(block)
      default: return nil
      }
    }
  }

  func number(_ field: UInt64) -> UInt32 { UInt32(truncatingIfNeeded: numbers[field] ?? 0) }
  func flag(_ field: UInt64) -> Bool { numbers[field] ?? 0 != 0 }
  func float(_ field: UInt64) -> Float { Float(bitPattern: number(field)) }
  func text(_ field: UInt64) -> String {
    String(decoding: blocks[field]?.last ?? [], as: UTF8.self)
  }
  func messages(_ field: UInt64) -> [Protobuf] { (blocks[field] ?? []).compactMap(Protobuf.init) }

  // Each of these writes one field, and leaves a zero out.

  static func field(_ field: UInt64, number: UInt32) -> [UInt8] {
    number == 0 ? [] : varint(field << 3) + varint(UInt64(number))
  }

  static func field(_ field: UInt64, fixed: UInt32) -> [UInt8] {
    let bytes = [0, 8, 16, 24].map { UInt8(truncatingIfNeeded: fixed >> $0) }
    return fixed == 0 ? [] : varint(field << 3 | 5) + bytes
  }

  static func field(_ field: UInt64, text: String) -> [UInt8] {
    varint(field << 3 | 2) + varint(UInt64(text.utf8.count)) + Array(text.utf8)
  }

  static func varint(_ number: UInt64) -> [UInt8] {
    number < 0x80 ? [UInt8(number)] : [UInt8(number & 0x7F) | 0x80] + varint(number >> 7)
  }
}

extension ArraySlice<UInt8> {
  static let longestVarint = 10

  /// Takes nothing if the number is cut short, or too long.
  mutating func popVarint() -> UInt64? {
    guard let last = prefix(Self.longestVarint).firstIndex(where: { $0 < 0x80 }) else { return nil }
    return pop(last - startIndex + 1)?.reversed().reduce(0) { $0 << 7 | UInt64($1 & 0x7F) }
  }

  /// Takes nothing if there are fewer.
  mutating func pop(_ size: Int) -> ArraySlice<UInt8>? {
    guard size <= count else { return nil }
    defer { removeFirst(size) }
    return prefix(size)
  }
}
