import Foundation
import JSON
import Testing

/// Random edits of untidy files, each compared with the same edit of the plain value.
@Suite struct EditingPropertyTests {
  @Test(arguments: 1...8 as ClosedRange<UInt64>)
  func anEditMeansWhatItSaysAndKeepsTheComments(seed: UInt64) throws {
    var author = Author(state: seed)
    for _ in 0..<25 {
      var expected: JSONValue = ["list": [author.value(), author.value()], "more": author.value()]
      var document = try JSONDocument(bytes: Array(author.write(expected).utf8))
      for _ in 0..<8 {
        let before = String(decoding: document.bytes, as: UTF8.self)
        let path = author.pick(containers(in: expected))
        var keepsComments = true
        try change(&expected, at: path) { container in
          keepsComments = try edit(&container, at: path, of: &document, by: &author)
        }
        let after = String(decoding: document.bytes, as: UTF8.self)
        try #require(document.root == expected, "\(before)\nbecame\n\(after)")
        if keepsComments { #expect(comments(in: after) == comments(in: before)) }
        #expect(Set(comments(in: after)).isSubset(of: comments(in: before)))
      }
    }
  }

  /// Makes one edit twice. Returns whether it was of a kind that drops no text.
  private func edit(
    _ container: inout JSONValue, at path: [JSONStep], of document: inout JSONDocument,
    by author: inout Author
  ) throws -> Bool {
    let value = author.value()
    guard var list = container.array else {
      let key = author.pick(Author.keys)
      let isNew = container[key] == nil
      container[key] = author.pick([value, value, nil])
      if container[key] == nil {
        try document.remove(at: path + [.key(key)])
      } else {
        try document.set(value, at: path + [.key(key)])
      }
      return isNew
    }
    defer { container = .array(list) }
    let action = list.isEmpty ? "append" : author.pick(["append", "move", "remove"])
    if action == "append" {
      list.append(value)
      try document.append(value, to: path)
      return true
    }
    let (source, destination) = (author.pick(Array(list.indices)), author.pick(Array(list.indices)))
    let item = list.remove(at: source)
    if action == "move" {
      list.insert(item, at: destination)
      try document.move(in: path, from: source, to: destination)
    } else {
      try document.remove(at: path + [.index(source)])
    }
    return action == "move"
  }

  private func comments(in text: String) -> [String] {
    text.split(separator: "<").dropFirst().map { String($0.prefix { $0 != ">" }) }.sorted()
  }

  private func containers(in value: JSONValue) -> [[JSONStep]] {
    let children: [(JSONStep, JSONValue)]? =
      value.members?.map { (.key($0.key), $0.value) }
      ?? value.array?.enumerated().map { (.index($0), $1) }
    guard let children else { return [] }
    return [[]] + children.flatMap { step, child in containers(in: child).map { [step] + $0 } }
  }

  private func change(
    _ value: inout JSONValue, at path: [JSONStep], _ body: (inout JSONValue) throws -> Void
  ) throws {
    switch path.first {
    case nil: try body(&value)
    case .key(let key):
      var child = try #require(value[key])
      try change(&child, at: Array(path.dropFirst()), body)
      value[key] = child
    case .index(let index):
      var list = try #require(value.array)
      try change(&list[index], at: Array(path.dropFirst()), body)
      value = .array(list)
    }
  }
}

/// Makes up values, and writes them with comments and white space in every possible place.
private struct Author {
  static let keys = ["a", "b", "//", "é\""]

  var state: UInt64
  var commentCount = 0

  mutating func pick<Item>(_ items: [Item]) -> Item {
    state = state &* 6_364_136_223_846_793_005 &+ 1_442_695_040_888_963_407
    return items[Int(state >> 33) % items.count]
  }

  mutating func value(depth: Int = 0) -> JSONValue {
    let keys = Self.keys.prefix(pick([0, 1, 2, 3]))
    switch depth < 2 ? pick([0, 1, 2]) : 0 {
    case 1: return .array(keys.map { _ in value(depth: depth + 1) })
    case 2: return .object(keys.map { JSONMember($0, value(depth: depth + 1)) })
    default: return pick([1, -2.5, true, .null, "x // y", "],#", "\n"])
    }
  }

  mutating func write(_ value: JSONValue) -> String {
    let items =
      value.members?.map { write(.string($0.key)) + ":" + write($0.value) }
      ?? value.array?.map { write($0) }
    guard let items else { return trivia() + value.compact + trivia() }
    let inside = items.joined(separator: ",") + (items.isEmpty ? "" : pick(["", ","])) + trivia()
    return trivia() + (value.array == nil ? "{\(inside)}" : "[\(inside)]") + trivia()
  }

  private mutating func trivia() -> String {
    commentCount += 1
    let mark = "<\(commentCount)>"
    return pick([
      "", "", "", " ", "\n  ", "\r\n\t", "\n\n", "\u{A0}", " // \(mark), ]\n", "\n # \(mark) */\n ",
      "/* \(mark) // */", "/* \(mark)\n */ ",
    ])
  }
}
