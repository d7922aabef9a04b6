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
    let stamp = Array(line.utf8.prefix { $0 != UInt8(ascii: " ") })
    guard stamp.count == "2026-03-02T18:02:11+01:00".count else { return nil }
    let fields = stamp.split { !(0x30...0x39).contains($0) }
      .compactMap { Int(String(decoding: $0, as: UTF8.self)) }
    guard fields.count == 8, fields.allSatisfy({ $0 < 10000 }) else { return nil }
    // Counting from March puts the leap day at the year's end.
    let year = fields[0] - (fields[1] <= 2 ? 1 : 0)
    let dayOfYear = (153 * ((fields[1] + 9) % 12) + 2) / 5 + fields[2] - 1
    let days = 365 * year + year / 4 - year / 100 + year / 400 + dayOfYear - 719_468
    let zone = (fields[6] * 60 + fields[7]) * (stamp[19] == UInt8(ascii: "-") ? -1 : 1)
    let minutes = (days * 24 + fields[3]) * 60 + fields[4] - zone
    return Seconds(minutes * 60 + fields[5])
  }
}
