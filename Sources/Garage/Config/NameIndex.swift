import TextKit

/// Finds the entries of a list by name, ignoring case and the space around a name.
struct NameIndex {
  let names: [String]
  private let positions: [String: Int]

  init(_ names: [String]) {
    self.names = names
    positions = Dictionary(zip(names.lazy.map { $0.lowercased() }, 0...)) { first, _ in first }
  }

  func position(of name: String) -> Int? { positions[name.trimmed().lowercased()] }

  /// An exact name wins over what it would match as a pattern.
  func positions(matching name: String) -> [Int] {
    if let exact = position(of: name) { return [exact] }
    return NamePattern(name).map { pattern in names.indices.filter { pattern.matches(names[$0]) } }
      ?? []
  }
}
