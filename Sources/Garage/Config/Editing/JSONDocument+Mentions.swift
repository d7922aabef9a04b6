import GarageCore
import GarageKeys
import JSON
import TextKit

/// Keeps each mention of an entry about that entry, whatever an edit does to the names.
extension JSONDocument {
  /// Has the mentions follow the devices, or else the notifiers, that were renamed since `old`. The
  /// keys of `renames` are the old names.
  package mutating func carry(
    _ renames: [String: String], ofNotifiers isNotifier: Bool = false, since old: JSONValue
  ) throws {
    let renames = Dictionary(renames.map { ($0.lowercased(), $1) }) { first, _ in first }
    let mentions = Mention.all(in: root, known: old).filter { ($0.form == .notifier) == isNotifier }
    for mention in mentions {
      guard let name = mention.target.flatMap({ renames[$0] }) else { continue }
      try set(mention.text(naming: name), at: mention.path)
    }
    // An alert is copied last, when its conditions are complete.
    let patterns = mentions.reversed().filter { $0.target == nil }
    for mention in patterns.filter(\.isInList) + patterns.filter({ !$0.isInList }) {
      guard let pattern = NamePattern(mention.name) else { continue }
      for (old, new) in renames.sorted(by: <) where pattern.matches(old) && !pattern.matches(new) {
        try add(new, beside: mention)
      }
    }
  }

  /// Takes removed devices out of lists, and refuses a text that has come to name something else.
  package mutating func settleMentions(since old: JSONValue) throws {
    let label = { (mention: Mention) in [mention.section, mention.key, mention.text] }
    let earlier = Dictionary(Mention.all(in: old, known: old).map { (label($0), $0) }) { first, _ in
      first
    }
    // In a config that does not load, a text may have been waiting for its device.
    lazy var wasValid = (try? Config(old)) != nil
    for mention in Mention.all(in: root, known: root).reversed() {
      guard let before = earlier[label(mention)], before.target != mention.target else { continue }
      if mention.target == nil, mention.form == .member {
        try remove(at: mention.path)
      } else if mention.target == nil {
        throw refusal(of: mention, "still names \(before.name.escaped); edit or remove it first")
      } else if mention.form != .member || NamePattern(before.name) != nil, wasValid {
        throw refusal(
          of: mention,
          "has \(mention.text.quoted), which would then be about another device; edit it first,"
            + " or choose another name")
      }
    }
  }

  /// Writes down each alert's name that a change of the list would otherwise give to another.
  package mutating func keepAlertNames(of old: Config, in oldRoot: JSONValue, now new: Config)
    throws(JSONError)
  {
    let entries = { (root: JSONValue) in Entry(root).items("alerts") }
    var names: [String: [String]] = [:]
    for (entry, rule) in zip(entries(oldRoot), old.alertEntries).reversed() {
      names[entry.value.compact, default: []].append(rule.name)
    }
    for (entry, rule) in zip(entries(root), new.alertEntries) {
      guard let name = names[entry.value.compact]?.popLast(), name != rule.name,
        name.hasPrefix(rule.plainName)
      else { continue }
      try set(.string(name), at: entry.path + ["name"])
    }
  }

  /// Names a device beside a pattern that no longer matches it.
  private mutating func add(_ name: String, beside mention: Mention) throws {
    let entries = Entry(root).entries(mention.section)
    guard let entry = entries.first(where: { $0.path == mention.owner }) else { return }
    if mention.isInList {
      var texts = entry.items(mention.key).map(\.value)
      guard !texts.contains(mention.text(naming: name)) else { return }
      let place = texts.firstIndex { $0.scalarText?.trimmed() == mention.text }
      texts.insert(mention.text(naming: name), at: place.map { $0 + 1 } ?? texts.count)
      return try set(.array(texts), at: entry.path + [.key(mention.key)])
    }
    guard mention.section == ConfigSection.alerts.name else {
      throw refusal(
        of: mention,
        "has \(mention.text.quoted), which \(name.quoted) would not match; edit it first")
    }
    var (copy, document) = (JSONValue.object(entry.members), self)
    copy["name"] = nil
    copy[mention.key] = .string(name)
    try document.append(copy, to: [.key(mention.section)])
    // A pattern also matches devices that its alert makes no sense for.
    let faults = { (document: JSONDocument) in (try? Config(document.root))?.faults.count }
    if faults(document) == faults(self) { self = document }
  }

  private func refusal(of mention: Mention, _ reason: String) -> Failure {
    let owner = ListItem.all(in: root).first { $0.path == mention.owner }
    return Failure(.usage, "not saved: \(owner?.label ?? mention.section) \(reason)")
  }
}
