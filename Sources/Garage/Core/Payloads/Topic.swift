import TextKit

/// Where messages come from or go to. Links that do not speak MQTT name their own.
package struct Topic: Hashable, Sendable {
  package var name: String
  package var link: LinkID

  package init(_ name: String, on link: LinkID = .broker) {
    self.name = name
    self.link = link
  }

  /// Whether it is a filter that matches many topics.
  package var hasWildcard: Bool {
    link.has(.brokered) && name.utf8.contains { $0 == UInt8(ascii: "+") || $0 == UInt8(ascii: "#") }
  }

  /// MQTT 3.1.1 gives no `cause`, so then this names the usual ones.
  package func refusal(cause: String?) -> String {
    if let cause, !link.has(.brokered) { return cause }
    let refused = "the broker refused a subscription to \(name.escaped)"
    if let cause { return "\(refused): \(cause)" }
    guard name.utf8.contains(where: { " .".utf8.contains($0) }) else {
      return "\(refused); check its ACLs"
    }
    return "\(refused); some, such as NATS, take no space or dot in a topic. Rename it, or check"
      + " the ACLs"
  }

  /// Why MQTT would not take `filter` as a subscription, with the way out.
  package static func filterFault(in filter: String) -> String? {
    let levels = filter.split(separator: "/", omittingEmptySubsequences: false)
    let plain = levels.enumerated().map { index, level in
      level == "+" || (level == "#" && index == levels.count - 1) ? "x" : level
    }.joined(separator: "/")
    guard !Topic(plain).hasWildcard else {
      return "has a wildcard out of place; + stands for one whole level, and # for the last ones"
    }
    return fault(in: plain)
  }

  /// Why MQTT would not take `name` as one device's topic, with the way out.
  package static func fault(in name: String) -> String? {
    if name.isEmpty { return "is empty; give the device's topic" }
    if name.utf8.count > 65535 { return "is longer than MQTT's 65,535 bytes" }
    for scalar in name.unicodeScalars {
      switch scalar.value {
      case 0x23, 0x2B: return "has the wildcard \(scalar); give one device's whole topic"
      case 0..<0x20, 0x7F...0x9F, 0xFDD0...0xFDEF: return "has a control character; remove it"
      case let value where value & 0xFFFE == 0xFFFE: return "has an invalid character; remove it"
      default: continue
      }
    }
    return nil
  }
}
