import GarageCore
import JSON
import TextKit

/// One object of the config. Once it is checked against its keys, reading a value cannot fail.
package struct Entry {
  private static let longestName = 200

  package let path: [JSONStep]
  package let members: [JSONMember]
  /// The link that its topics are on.
  private let link: LinkID

  package init(path: [JSONStep], members: [JSONMember], on link: LinkID = .broker) {
    self.link = link
    self.path = path
    self.members = members
  }

  /// A value that is no object has no keys.
  package init(_ value: JSONValue, at path: [JSONStep] = []) {
    self.init(path: path, members: value.members ?? [])
  }

  /// Nil for a key that is missing or null.
  package subscript(key: String) -> JSONValue? {
    members.last { $0.key == key }.flatMap { $0.value == .null ? nil : $0.value }
  }

  package func text(_ key: String) -> String? { self[key]?.scalarText }
  package func texts(_ key: String) -> [String] { items(key).compactMap(\.value.scalarText) }
  package func choice(_ key: String) -> String? { text(key)?.trimmed().lowercased() }
  package func topic(_ key: String) -> Topic? { text(key).map { Topic($0, on: link) } }
  package func duration(_ key: String) -> Seconds? { text(key).flatMap(Seconds.init(duration:)) }
  package func number(_ key: String) -> Double? {
    text(key).flatMap { Double(decimal: $0.trimmed()) }
  }
  package func integer(_ key: String) -> Int? { text(key).flatMap(Int.init(setting:)) }
  package func flag(_ key: String) -> Bool? { text(key).flatMap(Bool.init(setting:)) }
  package func arguments(_ key: String) -> [String]? { self[key]?.arguments }

  package func name() throws(ConfigProblem) -> String {
    guard let name = text("name")?.trimmed(), !name.isEmpty else {
      throw problem(nil, "needs a name")
    }
    guard !name.unicodeScalars.contains(where: \.isControl) else {
      throw problem("name", "has a control character; remove it")
    }
    guard name.unicodeScalars.count <= Self.longestName else {
      throw problem("name", "is longer than \(Self.longestName) characters; shorten it")
    }
    return name
  }

  /// The key `timeout`, which cannot be 0.
  package func timeout() throws(ConfigProblem) -> Seconds? {
    guard duration("timeout") != 0 else { throw problem("timeout", "must be above 0") }
    return duration("timeout")
  }

  /// The objects under `key`: those of its list, or the one.
  package func entries(_ key: String) -> [Entry] {
    items(key).map { Entry($0.value, at: $0.path) }
  }

  package func problem(_ key: String?, _ message: String) -> ConfigProblem {
    ConfigProblem(path + (key.map { [.key($0)] } ?? []), message)
  }

  /// Checks each value's shape, and warns of the keys that are neither in `keys` nor `others`.
  package func check(
    against keys: [ConfigKey], others: [String] = [], warnings: inout [ConfigProblem]
  )
    throws(ConfigProblem)
  {
    for member in members {
      let key = keys.first { $0.name == member.key }
      guard key != nil || others.contains(member.key) else {
        warnOfUnknown(member.key, among: keys.map(\.name) + others, in: &warnings)
        continue
      }
      guard (self[member.key] ?? .null) == member.value else {
        throw problem(member.key, "is given twice, with different values; keep one")
      }
      if let key { try check(key, warnings: &warnings) }
    }
  }

  package func check(_ key: ConfigKey, warnings: inout [ConfigProblem]) throws(ConfigProblem) {
    guard let whole = self[key.name] else { return }
    for (path, value) in key.isList ? items(key.name) : [(path + [.key(key.name)], whole)] {
      if let fault = key.shape.fault(in: value) { throw ConfigProblem(path, fault) }
      if case .object(let keys) = key.shape {
        try Entry(value, at: path).check(against: keys, warnings: &warnings)
      }
    }
  }

  package func items(_ key: String) -> [(path: [JSONStep], value: JSONValue)] {
    guard let value = self[key] else { return [] }
    let path = path + [.key(key)]
    return value.array?.enumerated().map { (path + [.index($0)], $1) } ?? [(path, value)]
  }

  /// The first key, here or further in, that is probably one of `keys` mistyped.
  package func nearMiss(among keys: [ConfigKey]) -> (path: [JSONStep], meant: String)? {
    for member in members where !Self.isComment(member.key) {
      if let key = keys.first(where: { $0.name == member.key }) {
        guard case .object(let inner) = key.shape else { continue }
        for entry in entries(key.name) {
          if let miss = entry.nearMiss(among: inner) { return miss }
        }
      } else if let meant = member.key.nearest(in: keys.lazy.map(\.name)),
        // Two letters of four make another word, such as `note` beside `name`.
        member.key.count > 4 || member.key.isSlip(of: meant) || meant.hasPrefix(member.key)
      {
        return (path + [.key(member.key)], meant)
      }
    }
    return nil
  }

  /// JSON has no comments, so people write them as keys.
  private static func isComment(_ key: String) -> Bool {
    key == "comment" || ["_", "//", "#"].contains { key.hasPrefix($0) }
  }

  private func warnOfUnknown(
    _ key: String, among known: [String], in warnings: inout [ConfigProblem]
  ) {
    guard !Self.isComment(key), warnings.count < ConfigProblem.mostWarnings else { return }
    let hint = key.nearest(in: known).map { "; did you mean \($0)?" } ?? ""
    warnings.append(problem(key, "is not a known key, and is ignored" + hint))
  }
}
