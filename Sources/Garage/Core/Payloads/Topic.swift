import TextKit

/// Where messages come from or go to. Links that do not speak MQTT name their own.
package struct Topic: Hashable, Sendable {
  package var name: String
  package var link: LinkID

  package init(_ name: String, on link: LinkID = .broker) {
    self.name = name
    self.link = link
  }

  package var refusal: String {
    "the broker refused a subscription to \(name.escaped); check its ACLs"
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
