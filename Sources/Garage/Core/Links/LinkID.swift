/// A piece of hardware or a service with a connection of its own. Its description holds no secret,
/// and is part of the keys of saved readings.
package protocol Endpoint: Hashable, Sendable, CustomStringConvertible {
  var traits: LinkID.Traits { get }
}

extension Endpoint {
  package var traits: LinkID.Traits { [] }

  fileprivate func isEqual(to other: any Endpoint) -> Bool { self == other as? Self }
}

/// Names a connection: the config's broker, or an endpoint.
package struct LinkID: Hashable, Sendable {
  package struct Traits: OptionSet, Sendable {
    package let rawValue: UInt8

    package init(rawValue: UInt8) { self.rawValue = rawValue }

    /// It carries many devices and other clients, has ACLs, and retains messages.
    package static let brokered: Traits = Traits(rawValue: 1)
    /// It can only press a button, and senses nothing.
    package static let pushButton: Traits = Traits(rawValue: 2)
    /// It reports `identified` for each of its doors before it is up.
    package static let identifiesDoors: Traits = Traits(rawValue: 4)
  }

  /// Boxed, since every topic carries one.
  private enum Target {
    case broker
    indirect case endpoint(any Endpoint)
  }

  private var target = Target.broker

  package static var broker: LinkID { LinkID() }

  private init() {}

  package init(_ endpoint: some Endpoint) { target = .endpoint(endpoint) }

  /// Nil for the broker.
  package var endpoint: (any Endpoint)? {
    if case .endpoint(let endpoint) = target { endpoint } else { nil }
  }

  package func has(_ trait: Traits) -> Bool { (endpoint?.traits ?? .brokered).contains(trait) }

  package static func == (left: LinkID, right: LinkID) -> Bool {
    guard let other = right.endpoint else { return left.endpoint == nil }
    return left.endpoint?.isEqual(to: other) ?? false
  }

  package func hash(into hasher: inout Hasher) { endpoint?.hash(into: &hasher) }
}
