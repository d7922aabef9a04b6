/// A JSON file that a person wrote, read as they saved it.
///
/// It may have any line endings, comments, trailing commas and unusual spaces. It is UTF-8; a file
/// in UTF-16, UTF-32 or Windows-1252 is converted, and its first edit makes `bytes` UTF-8.
public struct JSONDocument: Sendable {
  /// The size of the largest file that is read, in bytes.
  public static let maximumSize: Int = 16 << 20

  /// The file, with any edits.
  public let bytes: [UInt8]
  public let root: JSONValue

  /// The file as UTF-8 without a byte order mark, which is what spans point into.
  let text: [UInt8]
  let span: Span
  private let lines: LineIndex

  public init(bytes: [UInt8]) throws(JSONError) {
    guard bytes.count <= Self.maximumSize else {
      throw JSONError("it is larger than \(Self.maximumSize >> 20) MiB; is this the right file?")
    }
    self.bytes = bytes
    text = try bytes.migratedToUTF8().withoutByteOrderMark
    var reader = Reader(text: text, isHandWritten: true)
    (root, span) = try reader.readAll()
    lines = LineIndex(text)
  }

  /// One for each of the first ten lines that have a byte that is not UTF-8. In a string, such a
  /// byte reads as U+FFFD. Edits leave it as it is.
  public var warnings: [String] {
    var found: [Int] = []
    for offset in text.indices where text.isStrayByte(at: offset) && found.count < 10 {
      let line = lines.line(at: offset)
      if line != found.last { found.append(line) }
    }
    return found.map { "line \($0): \(Reader.strayByte)" }
  }

  /// The line of the deepest part of `path` that exists. That may be the root.
  public func line(of path: [JSONStep]) -> Int? {
    items(along: path).last.map { lines.line(at: $0.span.start) }
  }

  /// The root, and an item for each step of `path` until one is missing.
  func items(along path: [JSONStep]) -> [Reader.Item] {
    var item: Reader.Item = (root, span)
    var items = [item]
    for step in path {
      switch (step, item.value) {
      case (.index(let index), .array(let elements)) where elements.indices.contains(index):
        item = (elements[index], item.span.children[index])
      case (.key(let key), .object(let members)):
        guard let index = item.span.index(of: key, in: members) else { return items }
        item = (members[index].value, item.span.children[index])
      default: return items
      }
      items.append(item)
    }
    return items
  }
}
