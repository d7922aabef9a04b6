/// Edits that change only the text that they must. Comments, order, layout and line endings stay
/// as they are. An edit that fails changes nothing.
extension JSONDocument {
  /// Replaces the value at `path`, or adds it, along with any objects on the way.
  public mutating func set(_ value: JSONValue, at path: [JSONStep]) throws(JSONError) {
    let found = items(along: path)
    let (item, missing) = (found[found.count - 1], path.dropFirst(found.count - 1))
    var nested = value
    for step in missing.reversed() {
      guard case .key(let key) = step else { throw failure("there is no such item", at: item) }
      nested = [key: nested]
    }
    if missing.isEmpty || item.value == .null {
      guard item.value != nested else { return }
      let style = Style(of: text, root: span)
      let written = style.write(nested, indent: text.indent(at: item.span.start), like: item.span)
      return try replace(item.span.value, with: written)
    }
    guard item.value.members != nil, let member = nested.members?.first else {
      throw failure("an object is needed here; write it as { … }", at: item)
    }
    try add([member.value], as: member.key, to: item)
  }

  /// Adds `value` to the end of the list at `path`, making the list if there is none.
  public mutating func append(_ value: JSONValue, to path: [JSONStep]) throws(JSONError) {
    try append(contentsOf: [value], to: path)
  }

  /// Adds many values in one pass over the file.
  public mutating func append(contentsOf values: [JSONValue], to path: [JSONStep]) throws(JSONError)
  {
    guard let list = item(at: path), list.value != .null else {
      return try set(.array(values), at: path)
    }
    guard list.value.array != nil else {
      throw failure("a list is needed here; write it as [ … ]", at: list)
    }
    try add(values, as: nil, to: list)
  }

  /// Removes what is at `path`, if anything is, with the comments in it and beside it. Those on
  /// the lines above stay, since they may be a heading, or an item that is switched off.
  public mutating func remove(at path: [JSONStep]) throws(JSONError) {
    guard !path.isEmpty, let target = item(at: path), let parent = item(at: path.dropLast()),
      let index = parent.span.children.firstIndex(where: { $0.start == target.span.start })
    else { return }
    var container = Container(parent.span, in: text)
    container.remove(at: index)
    try replace(parent.span.value, with: container.text)
  }

  /// Moves an item of the list at `path`, with its comments, so that it ends up at `destination`.
  public mutating func move(in path: [JSONStep], from source: Int, to destination: Int)
    throws(JSONError)
  {
    guard let list = item(at: path), list.value[source] != nil, list.value[destination] != nil
    else { throw JSONError("there is no such item") }
    var container = Container(list.span, in: text)
    container.move(from: source, to: destination)
    try replace(list.span.value, with: container.text)
  }

  private func item(at path: [JSONStep]) -> Reader.Item? {
    let found = items(along: path)
    return found.count > path.count ? found.last : nil
  }

  private mutating func add(_ values: [JSONValue], as key: String?, to parent: Reader.Item)
    throws(JSONError)
  {
    let style = Style(of: text, root: span)
    var container = Container(parent.span, in: text)
    let isRoot = parent.value == root
    if parent.span.children.isEmpty, isRoot || key == nil && values.first?.members != nil {
      container.unfold(indent: text.indent(at: parent.span.start), by: style.unit)
    }
    let label = key.map(Style.label) ?? []
    let sibling = key == nil ? parent.span.children.last : nil
    for value in values {
      let written = style.write(value, indent: container.indentOfNextItem, like: sibling)
      container.append(label + written)
    }
    try replace(parent.span.value, with: container.text)
  }

  /// Parses the result again, which updates the spans and applies the reader's limits.
  private mutating func replace(_ range: Range<Int>, with new: [UInt8]) throws(JSONError) {
    var edited = text
    edited.replaceSubrange(range, with: new)
    // A string that was read with U+FFFD for a stray byte must not be written back that way.
    if edited.replacementCharacterCount > text.replacementCharacterCount,
      let stray = (Array(range) + text.indices).first(where: text.isStrayByte)
    {
      throw JSONError("it " + Reader.strayByte, at: stray, in: text)
    }
    let mark = bytes.has("\u{FEFF}", at: 0) ? bytes.prefix(3) : []
    self = try JSONDocument(bytes: mark + edited)
  }

  private func failure(_ message: String, at item: Reader.Item) -> JSONError {
    JSONError(message, at: item.span.value.lowerBound, in: text)
  }
}
