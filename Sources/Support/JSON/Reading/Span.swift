/// Where a value stands in the text. Spans form a tree with the shape of the value.
struct Span: Sendable {
  /// Where the item starts: at its key, if it has one.
  var start: Int
  var value: Range<Int>
  /// The comma that follows the item.
  var comma: Int?
  var children: [Span] = []
  /// Which child each key has. Filled only for large objects.
  var indexOfKey: [String: Int] = [:]

  /// The index of the child that has `key`, given the object's `members`.
  func index(of key: String, in members: [JSONMember]) -> Int? {
    indexOfKey.isEmpty ? members.firstIndex { $0.key == key } : indexOfKey[key]
  }

  /// Adds the newest keys to `indexOfKey`, once the object is large.
  mutating func indexLastKey(of members: [JSONMember]) {
    guard members.count > 16 else { return }
    for index in indexOfKey.count..<members.count { indexOfKey[members[index].key] = index }
  }
}
