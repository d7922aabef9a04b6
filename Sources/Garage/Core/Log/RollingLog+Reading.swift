import TextKit

extension RollingLog {
  /// The whole lines. One that is still being written is left for the next reading.
  package static func lines(of log: String) -> [String] {
    log.utf8.split(separator: UInt8(ascii: "\n"), omittingEmptySubsequences: false).dropLast()
      .map { String(Substring($0)) }
  }

  /// The lines of `new` that `old` lacks, though old ones may have been trimmed or counted up.
  package static func lines(of new: [String], notIn old: [String]) -> [String] {
    var known = Dictionary(old.map { ($0, 1) }, uniquingKeysWith: +)
    return new.filter { line in
      known[line, default: 0] -= 1
      return known[line, default: 0] < 0
    }
  }

  /// The Unix time at which a line was written, in whatever zone.
  package static func time(of line: String) -> Seconds? {
    Timestamp.wall(iso: line.prefix { $0 != " " })
  }
}
