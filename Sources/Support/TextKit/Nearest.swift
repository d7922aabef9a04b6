extension String {
  /// The candidate that was most likely meant, or nil if none is close.
  public func nearest(in candidates: some Sequence<String>) -> String? {
    let typed = Array(lowercased().unicodeScalars.prefix(64))
    let tolerance = Swift.max(2, typed.count / 3)
    var best: (candidate: String, distance: Int)?
    for candidate in candidates {
      let known = Array(candidate.lowercased().unicodeScalars.prefix(64))
      var distance = editDistance(typed, known)
      if typed.count >= 3, known.starts(with: typed) { distance = Swift.min(distance, 2) }
      guard distance <= tolerance, distance < Swift.max(typed.count, known.count) else { continue }
      if distance < best?.distance ?? .max { best = (candidate, distance) }
    }
    return best?.candidate
  }

  /// Whether this is `word` with at most one typing error, which is not in its first letter.
  public func isSlip(of word: String) -> Bool {
    let (typed, known) = (Array(lowercased().unicodeScalars.prefix(64)), Array(word.unicodeScalars))
    return typed.first == known.first && editDistance(typed, known) <= 1
  }
}

/// Insertions, deletions, substitutions and swaps of neighbours each count as one.
private func editDistance(_ left: [Unicode.Scalar], _ right: [Unicode.Scalar]) -> Int {
  var twoBack: [Int] = []
  var previous = Array(0...right.count)
  for row in left.indices {
    var current = [row + 1]
    for column in right.indices {
      let substitution = previous[column] + (left[row] == right[column] ? 0 : 1)
      var cost = min(substitution, previous[column + 1] + 1, current[column] + 1)
      if row > 0, column > 0, left[row] == right[column - 1], left[row - 1] == right[column] {
        cost = min(cost, twoBack[column - 1] + 1)
      }
      current.append(cost)
    }
    (twoBack, previous) = (previous, current)
  }
  return previous[right.count]
}
