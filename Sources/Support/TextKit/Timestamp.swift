import Glibc

/// A wall-clock time in a zone, to the second.
public struct Timestamp {
  private var fields = tm()

  /// `offset` is how far the zone is ahead of UTC, in seconds. Without one, it is the user's zone.
  public init(_ wall: Seconds, offset: Int? = nil) {
    var time = time_t(min(max(wall, 0), 1e11)) + (offset ?? 0)
    _ = offset == nil ? localtime_r(&time, &fields) : gmtime_r(&time, &fields)
    fields.tm_gmtoff += offset ?? 0
  }

  /// The Unix time of text in the form of `iso`.
  public static func wall(iso text: some StringProtocol) -> Seconds? {
    let parts = text.split { !$0.isNumber }.compactMap { Int32($0) }
    guard text.count == 25, parts.count == 8, parts.allSatisfy({ $0 < 10000 }) else { return nil }
    var fields = tm()
    (fields.tm_year, fields.tm_mon, fields.tm_mday) = (parts[0] - 1900, parts[1] - 1, parts[2])
    (fields.tm_hour, fields.tm_min, fields.tm_sec) = (parts[3], parts[4], parts[5])
    let zone = Int(parts[6] * 3600 + parts[7] * 60) * (text.dropFirst(19).first == "-" ? -1 : 1)
    return Seconds(timegm(&fields) - zone)
  }

  /// `2026-03-02T18:02:11+01:00`
  public var iso: String {
    formatted("%FT%T") + formatted("%z").prefix(3) + ":" + formatted("%z").suffix(2)
  }
  /// `18:02:11`
  public var timeOfDay: String { formatted("%T") }

  public var year: Int { Int(fields.tm_year) + 1900 }
  /// How far the zone is ahead of UTC, in seconds.
  public var offset: Int { fields.tm_gmtoff }

  /// The days from 1970 to a date. Nil if there is no such date, or it is earlier.
  public static func day(year: Int, month: Int, day: Int) -> Int? {
    guard (1970...9999).contains(year), (1...12).contains(month), (1...31).contains(day) else {
      return nil
    }
    var fields = tm()
    (fields.tm_year, fields.tm_mon, fields.tm_mday) = (
      Int32(year - 1900), Int32(month - 1), Int32(day)
    )
    let time = timegm(&fields)
    return fields.tm_mday == day ? time / 86400 : nil
  }

  /// `format` is for `strftime`, and gives at most 31 bytes.
  public func formatted(_ format: String) -> String {
    var fields = fields
    return String(unsafeUninitializedCapacity: 32) { buffer in
      buffer.baseAddress.map { strftime($0, 32, format, &fields) } ?? 0
    }
  }
}
