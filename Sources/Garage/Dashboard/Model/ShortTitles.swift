import TextKit

/// Cuts titles where they differ least, so that `Living Room Temperature` and `Living Room Humidity`
/// can still be told apart.
struct ShortTitles {
  /// A start that is shorter than this is not worth cutting.
  private static let leastShared = 4

  /// For each title, how many characters it shares at its start with another.
  private var shared: [String: Int] = [:]

  init(_ titles: [String] = []) {
    let sorted = Set(titles).sorted()
    for (left, right) in zip(sorted, sorted.dropFirst()) {
      let same = zip(left, right).prefix { $0 == $1 }.map(\.0)
      // A word that they only begin alike belongs to the part that differs.
      let count = same.lastIndex { " -_/.".contains($0) }.map { $0 + 1 } ?? same.count
      for title in [left, right] { shared[title] = max(shared[title] ?? 0, count) }
    }
  }

  /// What is still too long is cut at its end when it is drawn.
  func fit(_ title: String, into width: Int) -> String {
    guard title.columns > width, let count = shared[title], count >= Self.leastShared,
      count < title.count
    else { return title }
    let (start, rest) = (title.prefix(count), String(title.dropFirst(count)))
    var head = String(start.prefix(max(1, width)))
    while head.count > 1, head.columns + 1 + rest.columns > width { head.removeLast() }
    return head.trimmed() + "…" + rest
  }
}
