/// A JSON file that a person wrote, read as they saved it.
///
/// It may be UTF-8, UTF-16, UTF-32 or Windows-1252, with any line endings, and may hold
/// comments, trailing commas and unusual spaces.
public struct JSONDocument: Sendable {
  /// The size of the largest file that is read, in bytes.
  public static let maximumSize: Int = 16 << 20

  /// The file, with any edits.
  public let bytes: [UInt8]
  public let root: JSONValue

  /// The file as UTF-8, which is what spans point into.
  let text: [UInt8]
  let encoding: FileEncoding
  private let span: Span
  private let lines: LineIndex

  public init(bytes: [UInt8]) throws(JSONError) {
    guard bytes.count <= Self.maximumSize else {
      throw JSONError("it is larger than \(Self.maximumSize >> 20) MiB; is this the right file?")
    }
    self.bytes = bytes
    (text, encoding) = try FileEncoding.decode(bytes)
    var reader = Reader(text: text, isHandWritten: true)
    (root, span) = try reader.readAll()
    lines = LineIndex(text)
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
