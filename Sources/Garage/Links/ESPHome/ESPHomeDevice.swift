import ESPHome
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
  package var address: String { "\(host.contains(":") ? "[\(host)]" : host):\(port)" }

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

/// One entity as the config names it. Its `name` is the topic that its states come on.
struct Channel: Hashable {
  enum Role: String, CaseIterable {
    case cover, sensor, `switch`, button

    var kinds: [Entity.Kind] {
      switch self {
      case .cover: [.cover]
      case .sensor: [.binarySensor, .sensor, .textSensor]
      case .switch: [.switch, .light]
      case .button: [.button]
      }
    }
  }

  let role: Role
  /// Nil for the only one of its role.
  let entity: String?

  init(_ role: Role, entity: String?) {
    self.role = role
    self.entity = entity
  }

  init?(name: String) {
    guard let role = Role(rawValue: String(name.prefix { $0 != " " })) else { return nil }
    let rest = name.dropFirst(role.rawValue.count + 1)
    guard rest.isEmpty || (rest.hasPrefix("'") && rest.hasSuffix("'")) else { return nil }
    self.init(role, entity: rest.isEmpty ? nil : String(rest.dropFirst().dropLast()))
  }

  var name: String { role.rawValue + (entity.map { " '\($0)'" } ?? "") }
}
