/// The work that one rendering may still do, in bytes of text and in elements handled.
final class Budget {
  /// A little deeper than JSON may be. Only `set` can go on from there.
  private static let deepestValue = 80

  private var left = 1 << 20

  func spend(_ amount: Int) throws {
    guard amount <= left else { throw RenderError.tooMuchWork }
    left -= amount
  }

  func spend(on value: Value, depth: Int = 0) throws {
    guard depth <= Self.deepestValue else { throw RenderError.tooMuchWork }
    switch value {
    case .text(let text), .digits(let text): try spend(1 + text.utf8.count)
    case .list(let items), .tuple(let items):
      try spend(1)
      for item in items { try spend(on: item, depth: depth + 1) }
    case .dictionary(let entries, _):
      try spend(1)
      for (key, value) in entries {
        try spend(on: key, depth: depth + 1)
        try spend(on: value, depth: depth + 1)
      }
    default: try spend(1)
    }
  }
}

extension String {
  /// The pieces around the first `limit` places where `separator`, which is not empty, occurs.
  func split(at separator: String, limit: Int, budget: Budget) throws -> [String] {
    let (whole, wanted) = (Array(utf8), Array(separator.utf8))
    var pieces: [String] = []
    var (start, index) = (0, 0)
    while pieces.count < limit, index + wanted.count <= whole.count {
      var matched = 0
      while matched < wanted.count, whole[index + matched] == wanted[matched] { matched += 1 }
      try budget.spend(matched)
      if matched == wanted.count {
        pieces.append(String(decoding: whole[start..<index], as: UTF8.self))
        start = index + matched
      }
      index = Swift.max(index + 1, start)
    }
    return pieces + [String(decoding: whole[start...], as: UTF8.self)]
  }
}
