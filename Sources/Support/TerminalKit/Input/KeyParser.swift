import TextKit

/// Turns a terminal's bytes into keys, however the reads split them.
package struct KeyParser {
  /// How long a lone Escape waits for the rest of a sequence.
  package static let escapeDelay: Seconds = 0.04
  /// How long to wait for a paste's end mark. Without a limit, a lost one would block all keys.
  package static let pasteDelay: Seconds = 2

  private static let escape: UInt8 = 0x1B
  private static let pasteStart = Array("\u{1B}[200~".utf8)
  private static let pasteEnd = Array("\u{1B}[201~".utf8)
  private static let longestPaste = 4096
  private static let longestSequence = 32

  private var pending: [UInt8] = []
  private var pasted: [UInt8]?

  package init() {}

  /// After this much silence, call `flush`. Nil when nothing is unfinished.
  package var timeout: Seconds? {
    if pasted != nil || pending.count > 2 { return Self.pasteDelay }
    return pending.isEmpty ? nil : Self.escapeDelay
  }

  /// The keys that one read completes.
  package mutating func keys(in bytes: [UInt8]) -> [Key] {
    let keys = bytes.compactMap { take($0) }
    return Self.unmarkedPaste(in: keys).map { [$0] } ?? keys
  }

  /// Ends an unfinished sequence or paste, and returns it as a key.
  package mutating func flush() -> [Key] {
    defer { (pending, pasted) = ([], nil) }
    if let pasted { return [.paste(String(decoding: pasted, as: UTF8.self))] }
    return pending.isEmpty ? [] : [pending == [Self.escape] ? .escape : .other]
  }

  /// Some terminals do not mark a paste, so four different characters in one read count as one.
  private static func unmarkedPaste(in keys: [Key]) -> Key? {
    let typed = keys.compactMap { if case .character(let one) = $0 { one } else { nil } }
    return Set(typed).count > 3 ? .paste(String(typed)) : nil
  }

  private mutating func take(_ byte: UInt8) -> Key? {
    if pasted != nil { return takePasted(byte) }
    if byte == Self.escape, !pending.isEmpty {
      defer { pending = [byte] }
      return flush().first
    }
    pending.append(byte)
    if pending == Self.pasteStart {
      (pending, pasted) = ([], [])
      return nil
    }
    let key = pending[0] == Self.escape ? Self.sequence(pending) : Self.plain(pending)
    if key != nil { pending = [] }
    return key
  }

  private mutating func takePasted(_ byte: UInt8) -> Key? {
    pending.append(byte)
    if pending == Self.pasteEnd { return flush().first }
    while !Self.pasteEnd.starts(with: pending) {
      let text = pending.removeFirst()
      if pasted?.count ?? 0 < Self.longestPaste { pasted?.append(text) }
    }
    return nil
  }

  private static func plain(_ bytes: [UInt8]) -> Key? {
    switch bytes[0] {
    case 0x0A, 0x0D: return .enter
    case 0x09: return .tab
    case 0x08, 0x7F: return .backspace
    case 1...26: return .control(Character(Unicode.Scalar(bytes[0] + 0x60)))
    case ..<0x20: return .other
    default:
      let length = (~bytes[0]).leadingZeroBitCount
      let isContinued = bytes.dropFirst().allSatisfy(UTF8.isContinuation)
      if (2...4).contains(length), bytes.count < length, isContinued { return nil }
      return String(validating: bytes, as: UTF8.self)?.first.map(Key.character) ?? .other
    }
  }

  private static func sequence(_ bytes: [UInt8]) -> Key? {
    guard bytes.count > 1, let last = bytes.last else { return nil }
    guard "[O".utf8.contains(bytes[1]), bytes.count < longestSequence else { return .other }
    // The Linux console's function keys have a second bracket.
    if bytes.count > 2, bytes[2] == UInt8(ascii: "[") { return bytes.count > 3 ? .other : nil }
    guard bytes.count > 2, last >= 0x40 else { return nil }
    switch (Unicode.Scalar(last), String(decoding: bytes.dropFirst(2).dropLast(), as: UTF8.self)) {
    case ("A", _): return .up
    case ("B", _): return .down
    case ("C", _): return .right
    case ("D", _): return .left
    case ("Z", _): return .backTab
    case ("H", _), ("~", "1"), ("~", "7"): return .home
    case ("F", _), ("~", "4"), ("~", "8"): return .end
    case ("~", "5"): return .pageUp
    case ("~", "6"): return .pageDown
    default: return .other
    }
  }
}
