import GarageKeys
import JSON
import TextKit

/// A text in the config that names a device or a notifier.
struct Mention {
  enum Form {
    /// A device's name. It keeps that device from being removed, as the next three do.
    case device
    case notifier
    /// `left open for 5m`.
    case condition
    /// `set lamp off`.
    case step
    /// A device's name in a list, which it leaves when the device is removed.
    case member
  }

  /// Every key that holds names. Renames and removals follow this table.
  private static let keys: [(section: String, key: String, form: Form)] = [
    ("doors", "sensor", .device),
    ("doors", "top_sensor", .device),
    ("doors", "button", .device),
    ("scenes", "steps", .step),
    ("screens", "tiles", .member),
    ("alerts", "device", .device),
    ("alerts", "if", .condition),
    ("alerts", "notify", .notifier),
    ("rules", "when", .condition),
    ("rules", "if", .condition),
    ("rules", "do", .step),
    ("rules", "notify", .notifier),
    ("publish", "doors", .member),
  ]

  let section: String
  let key: String
  let form: Form
  /// The entry that has it.
  let owner: [JSONStep]
  let path: [JSONStep]
  let text: String
  /// The part of the text that is a name or a pattern.
  private(set) var name: String
  /// The entry of just that name, in lower case.
  private(set) var target: String?
  private var (before, after) = ([String](), [String]())

  /// The mentions in `root`, as they read with the devices and notifiers that `known` has.
  static func all(in root: JSONValue, known: JSONValue) -> [Mention] {
    let top = Entry(root)
    let devices = names(in: known) { $0.kind != nil }
    let notifiers = names(in: known) { $0.name == ConfigSection.notifiers.name }
    return keys.flatMap { section, key, form in
      top.entries(section).flatMap { entry in
        entry.items(key).map { path, value in
          let text = (value.scalarText ?? "").trimmed()
          var mention = Mention(
            section: section, key: key, form: form, owner: entry.path, path: path, text: text)
          mention.resolve(among: form == .notifier ? notifiers : devices)
          return mention
        }
      }
    }
  }

  /// Whether its key takes several.
  var isInList: Bool {
    ConfigSection.all.first { $0.name == section }?.keys.first { $0.name == key }?.isList == true
  }

  /// The same text about another name.
  func text(naming name: String) -> JSONValue {
    .string((before + [name] + after).joined(separator: " "))
  }

  private init(
    section: String, key: String, form: Form, owner: [JSONStep], path: [JSONStep], text: String
  ) {
    (self.section, self.key, self.form) = (section, key, form)
    (self.owner, self.path, self.text, name) = (owner, path, text, text)
  }

  /// A name may have spaces, so the longest that fits is meant.
  private mutating func resolve(among names: Set<String>) {
    if form == .condition || form == .step {
      let words = text.split(whereSeparator: \.isWhitespace).map(String.init)
      var (start, end) = (0, words.count - 1)
      if form == .step {
        (start, end) = (1, words.first?.lowercased() == "set" ? end : words.count)
      } else if let time = words.lastIndex(where: { $0.lowercased() == "for" }), time >= 2 {
        end = time - 1
      }
      guard start < end else { return }
      let spelling = { (end: Int) in words[start..<end].joined(separator: " ") }
      // No name has more words than it may have characters.
      let last =
        (start + 1...min(end, 200)).last { names.contains(spelling($0).lowercased()) } ?? start + 1
      (before, name, after) = (Array(words[..<start]), spelling(last), Array(words[last...]))
    }
    target = names.contains(name.lowercased()) ? name.lowercased() : nil
  }

  private static func names(in root: JSONValue, of isWanted: (ConfigSection) -> Bool) -> Set<String>
  {
    let top = Entry(root)
    return Set(
      ConfigSection.all.filter(isWanted).flatMap { top.entries($0.name) }
        .compactMap { $0.choice("name") })
  }
}
