extension JSONValue {
  /// Reads strict JSON of at most 64 levels, as payloads and stored files hold it.
  ///
  /// A byte order mark is skipped. Invalid UTF-8 inside a string becomes U+FFFD, so that one
  /// Latin-1 unit sign does not cost a device its whole report.
  public init(parsing bytes: [UInt8]) throws(JSONError) {
    var reader = Reader(text: bytes.withoutByteOrderMark, isHandWritten: false)
    self = try reader.readAll().value
  }
}

/// Reads UTF-8 text in one pass.
struct Reader {
  typealias Item = (value: JSONValue, span: Span)

  static let maximumDepth = 64

  let text: [UInt8]
  /// Hand-written text may hold comments and trailing commas, but no key twice. Only its
  /// spans have children.
  let isHandWritten: Bool
  var offset = 0
  /// Where the innermost open bracket stands.
  var opening: Int?

  var current: UInt8 { text.byte(at: offset) }

  /// Whether nothing is left but the padding that DOS tools and power cuts leave.
  var isAtEnd: Bool {
    offset == text.count
      || isHandWritten
        && text[offset...].allSatisfy { $0 == 0 || $0 == .controlZ || $0.isLineBreak || $0.isBlank }
  }

  mutating func readAll() throws(JSONError) -> Item {
    try skipTrivia()
    guard !isAtEnd else { throw failure("it is empty; JSON needs at least {}", at: 0) }
    let item = try readItem(depth: 0)
    try skipTrivia()
    guard isAtEnd else { throw unexpected(.end) }
    return item
  }

  /// Steps over `byte` if it comes next.
  mutating func take(_ byte: UInt8) -> Bool {
    guard current == byte else { return false }
    offset += 1
    return true
  }

  private mutating func readItem(depth: Int) throws(JSONError) -> Item {
    var span = Span(start: offset, value: offset..<offset)
    let value: JSONValue
    switch current {
    case .quote: value = .string(try readString())
    case .openBrace, .openBracket: value = try readContainer(into: &span, depth: depth + 1)
    case let byte where byte.isDigit || byte == .minus: value = .number(try readNumber())
    default: value = try readWord()
    }
    span.value = span.start..<offset
    return (value, span)
  }

  private mutating func readContainer(into span: inout Span, depth: Int) throws(JSONError)
    -> JSONValue
  {
    guard depth <= Self.maximumDepth else {
      throw failure("it nests more than \(Self.maximumDepth) levels deep; flatten it")
    }
    let isObject = current == .openBrace
    let closer: UInt8 = isObject ? .closeBrace : .closeBracket
    let outer = opening
    defer { opening = outer }
    opening = offset
    offset += 1
    var members: [JSONMember] = []
    var elements: [JSONValue] = []
    try skipTrivia()
    while !take(closer) {
      let start = offset
      let key = isObject ? try readKey(after: members, in: span) : nil
      var item = try readItem(depth: depth)
      item.span.start = start
      item.span.comma = try readComma(before: closer, afterValueEndingAt: offset)
      if let key {
        members.append(JSONMember(key, item.value))
      } else {
        elements.append(item.value)
      }
      if isHandWritten {
        span.children.append(item.span)
        span.indexLastKey(of: members)
      }
    }
    return isObject ? .object(members) : .array(elements)
  }

  /// Reads a key and its colon.
  private mutating func readKey(after members: [JSONMember], in span: Span) throws(JSONError)
    -> String
  {
    guard current == .quote else { throw unexpected(.key) }
    let start = offset
    let key = try readString()
    if isHandWritten, let earlier = span.index(of: key, in: members) {
      let lines = LineIndex(text)
      throw failure(
        "the key on line \(lines.line(at: start)) is already set on line "
          + "\(lines.line(at: span.children[earlier].start)); remove one of the two", at: start)
    }
    try skipTrivia()
    guard take(.colon) else { throw unexpected(.colon) }
    try skipTrivia()
    return key
  }

  /// Reads up to the next item or to `closer`, and returns where the comma was.
  private mutating func readComma(before closer: UInt8, afterValueEndingAt end: Int)
    throws(JSONError) -> Int?
  {
    try skipTrivia()
    if current == closer { return nil }
    let comma = offset
    guard take(.comma) else { throw unexpected(.comma(after: end)) }
    try skipTrivia()
    if current == closer, !isHandWritten {
      throw failure("a comma follows the last item; remove it", at: comma)
    }
    return comma
  }

  private mutating func skipTrivia() throws(JSONError) {
    while true {
      let byte = current
      if byte.isBlank || byte.isLineBreak {
        offset += 1
      } else if !isHandWritten {
        return
      } else if let end = text.commentEnd(at: offset) {
        offset = end
      } else if byte == .slash, text.has("/*", at: offset) {
        throw failure("a comment is never closed; end it with */")
      } else {
        let length = text.spaceLength(at: offset)
        guard length > 0 else { return }
        offset += length
      }
    }
  }
}
