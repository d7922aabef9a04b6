import TextKit

/// The config's `broker.lease`.
package enum LeaseMode: String, CaseIterable, Sendable {
  case off, on, required
}

/// Where one record is retained: `garagectl/KIND/KEY/ID`. KEY stands for a relay.
package struct LeaseTopic: Hashable, Sendable {
  package enum Kind: String, CaseIterable, Sendable {
    /// A claim, or a command that was sent.
    case lease
    /// A close that was not confirmed.
    case failed
    /// A close that is giving its warning. To delete it calls the close off.
    case warning
    /// What keeps rules off the door.
    case hold
  }

  package static let root: String = "garagectl/"
  /// In bytes. No garagectl makes a longer one, and it would bloat the note.
  private static let longest = 200

  package let kind: Kind
  package let key: String
  package let id: String

  package init(_ kind: Kind, key: String, id: String) {
    self.kind = kind
    self.key = key
    self.id = id
  }

  package init?(name: String) {
    guard name.utf8.starts(with: Self.root.utf8) else { return nil }
    let levels = name.utf8.split(separator: UInt8(ascii: "/"), omittingEmptySubsequences: false)
      .map { String(Substring($0)) }
    guard levels.count == 4, name.utf8.count <= Self.longest, let kind = Kind(rawValue: levels[1])
    else { return nil }
    self.init(kind, key: levels[2], id: levels[3])
  }

  package var name: String { "\(Self.root)\(kind.rawValue)/\(key)/\(id)" }

  package static func filter(for kind: Kind) -> String { "\(root)\(kind.rawValue)/+/+" }
  package static var filters: [String] { Kind.allCases.map(filter(for:)) }

  /// The expiry that keeps a record for `lifetime`. Mosquitto counts whole seconds, so that an
  /// expiry of 2 can end after 1.1 s.
  package static func expiry(for lifetime: Seconds) -> Int {
    Int(min(lifetime, 1e9).rounded(.up)) + 1
  }

  /// A claim's id is that of its command, a dot, and the number of the attempt.
  package var commandID: String { String(id.prefix { $0 != "." }) }
}
