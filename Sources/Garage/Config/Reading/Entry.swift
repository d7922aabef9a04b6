import GarageCore
import JSON
import TextKit

/// One object of the config. Once it is checked against its keys, reading a value cannot fail.
struct Entry {
  let path: [JSONStep]
  let members: [JSONMember]

  /// Nil for a key that is missing or null.
  subscript(key: String) -> JSONValue? {
    members.last { $0.key == key }.flatMap { $0.value == .null ? nil : $0.value }
  }

  func text(_ key: String) -> String? { self[key]?.scalarText }
  func texts(_ key: String) -> [String] { items(key).compactMap(\.value.scalarText) }
  func choice(_ key: String) -> String? { text(key)?.trimmed().lowercased() }
  func topic(_ key: String) -> Topic? { text(key).map { Topic($0) } }
  func duration(_ key: String) -> Seconds? { text(key).flatMap(Seconds.init(duration:)) }
  func number(_ key: String) -> Double? { text(key).flatMap { Double(decimal: $0.trimmed()) } }
  func integer(_ key: String) -> Int? { text(key).flatMap(Int.init(setting:)) }
  func flag(_ key: String) -> Bool? { text(key).flatMap(Bool.init(setting:)) }
  func arguments(_ key: String) -> [String]? { self[key]?.arguments }

  /// The objects under `key`: those of its list, or the one.
  func entries(_ key: String) -> [Entry] {
    items(key).map { Entry(path: $0.path, members: $0.value.members ?? []) }
  }

  func problem(_ key: String?, _ message: String) -> ConfigProblem {
    ConfigProblem(path + (key.map { [.key($0)] } ?? []), message)
  }

  /// Checks each value's shape, and warns of the keys that are neither in `keys` nor `others`.
  func check(against keys: [ConfigKey], others: [String] = [], warnings: inout [ConfigProblem])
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

  func check(_ key: ConfigKey, warnings: inout [ConfigProblem]) throws(ConfigProblem) {
    guard let whole = self[key.name] else { return }
    for (path, value) in key.isList ? items(key.name) : [(path + [.key(key.name)], whole)] {
      if let fault = key.shape.fault(in: value) { throw ConfigProblem(path, fault) }
      if case .object(let keys) = key.shape {
        try Entry(path: path, members: value.members ?? []).check(
          against: keys, warnings: &warnings)
      }
    }
  }

  func items(_ key: String) -> [(path: [JSONStep], value: JSONValue)] {
    guard let value = self[key] else { return [] }
    let path = path + [.key(key)]
    return value.array?.enumerated().map { (path + [.index($0)], $1) } ?? [(path, value)]
  }

  private func warnOfUnknown(
    _ key: String, among known: [String], in warnings: inout [ConfigProblem]
  ) {
    // JSON has no comments, so people write them as keys.
    let isComment = key == "comment" || ["_", "//", "#"].contains { key.hasPrefix($0) }
    guard !isComment, warnings.count < Config.mostWarnings else { return }
    let hint = key.nearest(in: known).map { "; did you mean \($0)?" } ?? ""
    warnings.append(problem(key, "is not a known key, and is ignored" + hint))
  }
}
