/// The text of an object or a list, taken apart so that items can come, go and change places.
struct Container {
  /// An item with the comments that belong to it.
  private struct Entry {
    /// From the first comment above the item up to the item.
    var comments: [UInt8] = []
    var body: [UInt8]
    var beforeComma: [UInt8] = []
    /// The rest of the item's last line.
    var afterComma: [UInt8] = []
  }

  private let opener: UInt8
  private let closer: UInt8
  private let newline: [UInt8]
  private let hasTrailingComma: Bool
  /// The rest of the opener's line.
  private let head: [UInt8]
  private var entries: [Entry] = []
  /// The white space before each entry. It stays at its index when entries move.
  private var spacings: [[UInt8]] = []
  private var tail: [UInt8]
  private var spacingOfNextItem: [UInt8] = []

  init(_ span: Span, in text: [UInt8]) {
    let end = span.value.upperBound - 1
    (opener, closer, newline) = (text[span.value.lowerBound], text[end], text.newline)
    hasTrailingComma = span.children.last?.comma != nil
    var offset = span.value.lowerBound + 1
    func take(upTo limit: Int) -> [UInt8] {
      defer { offset = limit }
      return Array(text[offset..<limit])
    }
    head = take(upTo: text.lineEnd(inTriviaAt: offset) ?? offset)
    for child in span.children {
      let first = text[offset..<child.start].firstIndex { !$0.isBlank && !$0.isLineBreak }
      spacings.append(take(upTo: first ?? child.start))
      var entry = Entry(comments: take(upTo: child.start), body: take(upTo: child.value.upperBound))
      if let comma = child.comma {
        entry.beforeComma = take(upTo: comma)
        offset += 1
      }
      entry.afterComma = take(upTo: text.lineEnd(inTriviaAt: offset) ?? offset)
      entries.append(entry)
    }
    tail = take(upTo: end)
    if let last = spacings.last {
      spacingOfNextItem = spacings.count > 1 || last.hasLineBreak ? last : [.space]
    }
  }

  var text: [UInt8] {
    var text = [opener] + head
    var isInComment = head.endsInLineComment
    func write(_ bytes: [UInt8], isTrivia: Bool = true) {
      guard let first = bytes.first else { return }
      if isInComment, !first.isLineBreak { text += newline }
      text += bytes
      isInComment = isTrivia && bytes.endsInLineComment
    }
    for (index, entry) in entries.enumerated() {
      write(spacings[index] + entry.comments)
      write(entry.body + entry.beforeComma, isTrivia: false)
      if index < entries.count - 1 || hasTrailingComma { text.append(.comma) }
      write(entry.afterComma)
    }
    write(tail)
    write([closer], isTrivia: false)
    return text
  }

  /// Nil if the next item will share its line.
  var indentOfNextItem: [UInt8]? {
    spacingOfNextItem.lastIndex(where: \.isLineBreak).map { Array(spacingOfNextItem[($0 + 1)...]) }
  }

  /// Makes an empty container give each item a line.
  mutating func unfold(indent: [UInt8], by unit: [UInt8]) {
    spacingOfNextItem = newline + indent + unit
    if !tail.hasLineBreak { tail = tail.withoutFinalSpace + newline + indent }
  }

  mutating func append(_ body: [UInt8]) {
    entries.append(Entry(body: body))
    spacings.append(spacingOfNextItem)
  }

  mutating func move(from source: Int, to destination: Int) {
    entries.insert(entries.remove(at: source), at: destination)
  }

  mutating func remove(at index: Int) {
    let (entry, spacing) = (entries.remove(at: index), spacings.remove(at: index))
    let kept = entry.comments.hasLineBreak ? entry.comments : []
    if index < entries.count {
      entries[index].comments = kept + entries[index].comments
      // Keep the wider of the two gaps: it may be a blank line between groups.
      if index == 0 || spacing.count > spacings[index].count { spacings[index] = spacing }
    } else if !kept.isEmpty {
      tail =
        spacing + kept.withoutFinalSpace + (tail.first?.isLineBreak == true ? [] : newline) + tail
    } else if entries.isEmpty, head.isEmpty, tail.withoutFinalSpace.isEmpty {
      tail = []
    }
  }
}

extension [UInt8] {
  /// The line ending that the text uses.
  var newline: [UInt8] {
    firstIndex(where: \.isLineBreak).map { Array(self[$0..<$0 + lineBreakLength(at: $0)]) }
      ?? [.lineFeed]
  }

  /// The blanks at the start of the line that holds `offset`.
  func indent(at offset: Int) -> [UInt8] {
    Array(self[lineStart(before: offset)...].prefix(while: \.isBlank))
  }

  /// Where the line ends, if only spaces and comments stand between `start` and there.
  fileprivate func lineEnd(inTriviaAt start: Int) -> Int? {
    var offset = start
    while !byte(at: offset).isLineBreak {
      let next = commentEnd(at: offset) ?? offset + spaceLength(at: offset)
      guard next > offset else { return nil }
      offset = next
    }
    return offset
  }

  fileprivate var hasLineBreak: Bool { contains(where: \.isLineBreak) }

  fileprivate var withoutFinalSpace: [UInt8] {
    lastIndex { !$0.isBlank && !$0.isLineBreak }.map { Array(self[...$0]) } ?? []
  }

  /// Whether these spaces and comments would swallow what came next on their line.
  fileprivate var endsInLineComment: Bool {
    var offset = 0
    while offset < count {
      let end = commentEnd(at: offset)
      if end == count { return !has("/*", at: offset) }
      offset = end ?? offset + 1
    }
    return false
  }
}
