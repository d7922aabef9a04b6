import GarageKeys
import TextKit

extension Entry {
  /// The value of a `host` key, whose port has a key of its own.
  func bareHost(_ text: String) throws(ConfigProblem) -> String {
    guard let place = try? HostAndPort(text, allowsBareIPv6: true), place.port == nil else {
      throw problem("host", "cannot be \(text.quoted); give a name or address, with no port")
    }
    return place.host
  }
}
