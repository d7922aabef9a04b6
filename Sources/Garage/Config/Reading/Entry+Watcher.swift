import GarageCore
import GarageKeys
import TextKit

/// The config's `heartbeat`.
package struct Heartbeat: Equatable, Sendable {
  package let address: WebAddress
  package let interval: Seconds
}

/// Reads the sections that only a watcher needs.
extension Entry {
  /// The URL is never quoted: it works as a password.
  func heartbeat() throws(ConfigProblem) -> Heartbeat {
    guard let address = WebAddress(text("url")?.trimmed() ?? "") else {
      throw problem("url", "must be your monitor's, such as https://hc-ping.com/UUID")
    }
    let interval = duration("every") ?? 60
    guard interval >= 0.1 else { throw problem("every", "is too short; use a time such as 1m") }
    return Heartbeat(address: address, interval: interval)
  }

  func location() throws(ConfigProblem) -> Location {
    guard let latitude = number("latitude"), abs(latitude) <= 90 else {
      throw problem("latitude", "must be from -90 to 90; south is negative")
    }
    guard let longitude = number("longitude"), abs(longitude) <= 180 else {
      throw problem("longitude", "must be from -180 to 180; west is negative")
    }
    return Location(latitude: latitude, longitude: longitude)
  }

  /// The key `between`.
  func window(at location: Location?) throws(ConfigProblem) -> TimeWindow? {
    guard let text = text("between") else { return nil }
    if let window = TimeWindow(text, at: location) { return window }
    guard TimeWindow(text, at: Self.anywhere) == nil else { throw lackOfLocation("between") }
    throw problem(
      "between",
      "cannot be \(text.quoted); give two different times, as in 22:00-06:00 or sunset+30m-sunrise")
  }

  /// The key `at`.
  func time(at location: Location?) throws(ConfigProblem) -> TimeOfDay? {
    guard let text = text("at") else { return nil }
    if let time = TimeOfDay(text, at: location) { return time }
    guard TimeOfDay(text, at: Self.anywhere) == nil else { throw lackOfLocation("at") }
    throw problem("at", "cannot be \(text.quoted); give a time such as 22:00 or sunset+30m")
  }

  private static let anywhere = Location(latitude: 0, longitude: 0)

  private func lackOfLocation(_ key: String) -> ConfigProblem {
    let example = #""location": {"latitude": 51.5, "longitude": -0.1}"#
    return problem(key, "needs to know where the sun is; add \(example) with your own")
  }

  /// The key `blind_after`. Nil for never.
  func blindTime() throws(ConfigProblem) -> Seconds? {
    guard duration("blind_after") != 0 else {
      throw problem("blind_after", "must be above 0, or false for never")
    }
    return self["blind_after"] == nil ? 300 : duration("blind_after")
  }
}
