import GarageCore
import TextKit

/// A device that speaks ESPHome's own API. All its entities share one link.
package struct ESPHomeDevice: Endpoint {
  static let usualPort: Int = 6053
  static let keyAdvice: String =
    "it is the 44 characters of `api: encryption: key:` in the device's ESPHome config"

  let host: String
  let port: Int
  package var key: String?

  init(host: String, port: Int?, key: String?) {
    self.host = host.lowercased()
    self.port = port ?? Self.usualPort
    self.key = key
  }

  /// From what a user has typed: `HOST` or `HOST:PORT`, and perhaps a key.
  package init(address: String, key: String?) throws(Failure) {
    guard let place = try? HostAndPort(address.trimmed(), allowsBareIPv6: true) else {
      throw Failure(
        .usage,
        "\(address.quoted) is no address; give HOST, or HOST:PORT with a port from 1 to 65535")
    }
    guard key.map({ Self.isKey($0.trimmed()) }) ?? true else {
      throw Failure(.usage, "that is no ESPHome key; \(Self.keyAdvice)")
    }
    self.init(host: place.host, port: place.port, key: key?.trimmed())
  }

  package var traits: LinkID.Traits { .identifiesDoors }

  package var description: String { "ESPHome at \(address)" }
  package var address: String { HostAndPort.text(host, port) }

  /// Whether `text` is 32 bytes in base64.
  static func isKey(_ text: String) -> Bool {
    text.utf8.count == 44 && text.last == "="
      && text.dropLast().allSatisfy {
        $0.isASCII && ($0.isLetter || $0.isNumber || "+/".contains($0))
      }
  }

  func stateTopic(of channel: Channel) -> Topic { Topic(channel.name, on: LinkID(self)) }

  /// It has the address, since it names a door's lock until the device has said who it is.
  func commandTopic(of channel: Channel) -> Topic {
    Topic("\(channel.name) of \(description)", on: LinkID(self))
  }

  func channel(ofCommandTopic name: String) -> Channel? {
    let suffix = " of \(description)"
    return name.hasSuffix(suffix) ? Channel(name: String(name.dropLast(suffix.count))) : nil
  }
}
