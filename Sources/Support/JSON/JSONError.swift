/// Why text is not JSON, or an edit cannot be made.
public struct JSONError: Error, Equatable, Sendable {
  /// Counted from 1.
  public var line: Int
  /// Counted from 1, in Unicode scalars.
  public var column: Int
  /// The cause and the fix. It never quotes the text, which may be a password.
  public var message: String

  init(_ message: String, at offset: Int = 0, in text: [UInt8] = []) {
    let before = text[text.lineStart(before: offset)..<offset]
    line = LineIndex(text).line(at: offset)
    column = 1 + before.count { !UTF8.isContinuation($0) }
    self.message = message
  }
}

extension JSONError: CustomStringConvertible {
  public var description: String { "line \(line), column \(column): \(message)" }
}
