import TextKit

/// The log's text: whole lines, the oldest first, each a time and an entry.
package enum RollingLog {
  /// The most Unicode scalars that the log ever holds.
  package static let capacity: Int = 15_000
  /// Two of these still fit into the tenth that one trim may take.
  private static let longestLine: Int = 600

  /// How many of the latest lines a repeat is looked for in: an outage repeats several in turn.
  private static let repeatWindow = 3

  /// `log` with one more entry. One that repeats the latest line only raises that line's count.
  /// So does a `isRoutine` one that repeats any of the latest few.
  package static func adding(
    _ entry: String, stamp: String, isRoutine: Bool = false, to log: String
  ) -> String {
    let entry = entry.escaped.clipped(to: longestLine - stamp.unicodeScalars.count - 20)
    var lines = log.utf8.split(separator: UInt8(ascii: "\n")).map { String(Substring($0)) }
    var count = 1
    for index in lines.indices.suffix(isRoutine ? repeatWindow : 1).reversed() {
      guard let earlier = self.count(of: entry, in: lines[index]) else { continue }
      count = earlier + 1
      lines.remove(at: index)
      break
    }
    lines.append("\(stamp) \(entry)" + (count > 1 ? " (\(count) times)" : ""))
    var size = lines.reduce(0) { $0 + $1.unicodeScalars.count + 1 }
    // A trim rewrites the file, so it takes up to a tenth, and the next entries can be appended.
    let least = size > capacity ? size - capacity / 10 : capacity
    let kept = lines.drop { line in
      let before = size
      size -= line.unicodeScalars.count + 1
      return before > capacity || size >= least
    }
    return kept.map { $0 + "\n" }.joined()
  }

  /// How often `line` says that `entry` happened; nil if it is about something else.
  private static func count(of entry: String, in line: String) -> Int? {
    let text = line.drop { $0 != " " }.dropFirst()
    guard let rest = text.after(prefix: entry) else { return nil }
    if rest.isEmpty { return 1 }
    guard let tally = rest.after(prefix: " ("), tally.hasSuffix(" times)") else { return nil }
    return Int32(tally.dropLast(" times)".count)).map(Int.init)
  }
}
