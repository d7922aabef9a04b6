import TextKit

/// A time that comes each day: `22:00`, `sunrise` or `sunset+30m`.
package enum TimeOfDay: Equatable, Sendable {
  /// In local time, since midnight.
  case clock(minute: Int)
  case sun(Location.SunEvent, offset: Seconds, Location)

  /// The sun needs a `location`.
  package init?(_ typed: String, at location: Location?) {
    let text = typed.lowercased().filter { !$0.isWhitespace }
    if let event = Location.SunEvent.allCases.first(where: { text.hasPrefix($0.rawValue) }) {
      let rest = text.dropFirst(event.rawValue.count)
      let hasForm = (rest.first == "+" || rest.first == "-") && rest.last?.isLetter == true
      let length: Seconds? =
        rest.isEmpty ? 0 : hasForm ? Seconds(duration: String(rest.dropFirst())) : nil
      guard let location, let length, length <= 43200 else { return nil }
      self = .sun(event, offset: rest.first == "-" ? -length : length, location)
      return
    }
    let parts = text.split(separator: ":", omittingEmptySubsequences: false)
    guard parts.count == 2, parts[1].count == 2, let hour = UInt8(parts[0]),
      let minute = UInt8(parts[1]), minute < 60, hour < 24 || (hour == 24 && minute == 0)
    else { return nil }
    self = .clock(minute: Int(hour) * 60 + Int(minute))
  }

  package var text: String {
    switch self {
    case .clock(let minute): return "\((minute / 60).padded(to: 2)):\((minute % 60).padded(to: 2))"
    case .sun(let event, let offset, _):
      guard offset != 0 else { return event.rawValue }
      return "\(event.rawValue)\(offset < 0 ? "-" : "+")\((abs(offset) / 60).plainText)m"
    }
  }

  /// Its Unix time on a local day, counted from 1970. `zone` is how far that is ahead of UTC.
  package func time(on day: Int, zone: Int) -> Seconds {
    let midnight = Seconds(day * 86400 - zone)
    switch self {
    case .clock(let minute): return midnight + Seconds(minute * 60)
    case .sun(let event, let offset, let location):
      // Windows are looked at on each full minute.
      return ((location.time(of: event, near: midnight + 43200).time + offset) / 60).rounded() * 60
    }
  }

  /// Since midnight, on a day with the sun up from 6 to 18.
  var usualTime: Seconds {
    switch self {
    case .clock(let minute): Seconds(minute * 60)
    case .sun(let event, let offset, _): (event == .sunrise ? 21600 : 64800) + offset
    }
  }
}
