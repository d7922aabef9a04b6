import GarageCore
import GarageKeys
import GarageLinks
import JSON
import TextKit

/// Keeps each secret with its host, and an ESPHome key in one of its device's entries.
extension JSONDocument {
  private static let esphomeKey: [JSONStep] = ["esphome", "key"]

  /// Adds entries to a list. One that brings its ESPHome device's key again is saved without it.
  package mutating func add(_ entries: [JSONValue], to list: String) throws {
    var keys = top.esphomeKeys
    let saved = try entries.map { entry in
      let read = Entry(entry)
      guard let address = read.esphomeAddress, let key = read.esphomeKey,
        let known = keys.updateValue(key, forKey: address)
      else { return entry }
      guard known == key else {
        throw Failure(
          .usage,
          "not saved: the config has another key for \(address.escaped); change it with"
            + " `garagectl edit NAME --esphome-key -` on one of that device's entries")
      }
      var entry = entry
      entry["esphome"]?["key"] = nil
      return entry
    }
    if !saved.isEmpty { try append(contentsOf: saved, to: [.key(list)]) }
  }

  /// Follows `changes` that were made to `item` since `old`. It refuses those that would send a
  /// secret to another host, unless they give that secret again or remove it.
  mutating func settleSecrets(of item: ListItem, after changes: [KeyChange], since old: JSONValue)
    throws
  {
    guard let new = top.entries(item.section.name).first(where: { $0.path == item.path }) else {
      return
    }
    var (before, named) = (item.value, changes.map(\.path))
    let from = Entry(before).esphomeAddress
    let key = from.flatMap { Entry(old).esphomeKeys[$0] }
    if let key { before["esphome"]?["key"] = .string(key) }
    let (to, namesKey) = (new.esphomeAddress, named.contains(Self.esphomeKey))
    let others = top.esphomeEntries.filter { $0.esphomeAddress == to && $0.path != item.path }
    let givesKey = new.esphomeKey != nil && (namesKey || named.contains(["esphome"]))
    if givesKey || (namesKey && from == to) {
      for other in others { try remove(at: other.path + Self.esphomeKey) }
    } else if from != to, !others.isEmpty {
      // It joins a device whose key the config has.
      try remove(at: item.path + Self.esphomeKey)
      named.append(Self.esphomeKey)
    }
    if from != to || !namesKey { try keepESPHomeKey(key, at: from) }

    let (was, now) = (
      item.section.secrets(in: before), item.section.secrets(in: .object(new.members))
    )
    for (secret, later) in zip(was, now) where secret.isSet && secret.host != later.host {
      guard !named.contains(where: { secret.path.map(JSONStep.key).starts(with: $0) }) else {
        continue
      }
      throw Failure(
        .usage,
        "not saved: the \(secret.path.joined(separator: " ")) of \(item.label) is for the host that"
          + " it has now. Give it again with \(ConfigKey.flag(for: secret.path)) -, or add --unset"
          + " \(secret.path.joined(separator: "."))")
    }
  }

  /// Hands a device's key on, if the entry that had it is gone and others are left.
  mutating func keepESPHomeKey(_ key: String?, at address: String?) throws(JSONError) {
    guard let key, let address, top.esphomeKeys[address] == nil,
      let heir = top.esphomeEntries.first(where: { $0.esphomeAddress == address })
    else { return }
    try set(.string(key), at: heir.path + Self.esphomeKey)
  }

  /// Whether it holds anything that other users must not read.
  package var hasSecret: Bool {
    ConfigSection.all.contains { section in
      top.entries(section.name).contains {
        section.secrets(in: .object($0.members)).contains(where: \.isSet)
      }
    }
  }

  private var top: Entry { Entry(root) }
}

extension ConfigSection {
  /// Each secret that an entry may have, and where the keys beside it would have it sent.
  fileprivate func secrets(in entry: JSONValue) -> [(path: [String], isSet: Bool, host: [String])] {
    func find(in object: JSONValue?, _ keys: [ConfigKey], at path: [String])
      -> [(path: [String], isSet: Bool, host: [String])]
    {
      keys.flatMap { key -> [(path: [String], isSet: Bool, host: [String])] in
        if case .object(let inner) = key.shape {
          return find(in: object?[key.name], inner, at: path + [key.name])
        }
        guard case .secret = key.shape else { return [] }
        let host = keys.filter { ["host", "port", "url", "base_url"].contains($0.name) }.map {
          // A contact is on its relay's host, unless it has its own.
          let given = object?[$0.name]?.scalarText
          let text = given ?? (path == ["contact"] ? entry["relay"]?[$0.name]?.scalarText : nil)
          return (text ?? $0.fallback ?? "").trimmed().lowercased()
            .split { "/?#".contains($0) }.prefix(2).joined(separator: "//")
        }
        return [(path + [key.name], object?[key.name]?.scalarText?.isEmpty == false, host)]
      }
    }
    return find(in: entry, keys, at: [])
  }
}
