import JSON
import TextKit

/// The devices that a config has, for telling what is new and which names are free.
package struct ConfiguredDevices: Sendable {
  private var names: Set<String> = []
  private var namesByIdentity: [[String]: String] = [:]
  private var doorsByCommandTopic: [String: String] = [:]
  private var othersByTopic: [String: String] = [:]
  /// The last suffix given to each base name, so that many equal titles take linear time.
  private var lastNumbers: [String: Int] = [:]

  /// Reads the lists of a whole config. A name in any list is taken, whatever its kind.
  package init(config: JSONValue) {
    for member in config.members ?? [] {
      for entry in member.value.array ?? [] {
        if let list = ConfigList(rawValue: member.key) {
          add((try? Preset.expand(entry, in: list)) ?? entry, to: list)
        } else if let name = entry["name"]?.scalarText {
          names.insert(name.lowercased())
        }
      }
    }
  }

  mutating func add(_ entry: JSONValue, to list: ConfigList) {
    guard let name = entry["name"]?.scalarText else { return }
    names.insert(name.lowercased())
    // Release 1.0 saved a binary sensor's payloads only in its map.
    let mapped = (entry["map"]?.members ?? []).map(\.key).filter(Self.isCode)
    for code in [Self.code(of: entry)] + mapped {
      for identity in Self.identities(of: entry, in: list, code: code) {
        namesByIdentity[identity] = name
      }
    }
    for topic in Self.commandTopics(of: entry) {
      if list == .doors { doorsByCommandTopic[topic] = name } else { othersByTopic[topic] = name }
    }
  }

  package func has(_ finding: Finding) -> Bool {
    name(ofSameAs: finding.keys, in: finding.list) != nil
  }

  func name(ofSameAs entry: JSONValue, in list: ConfigList) -> String? {
    var identities = Self.identities(of: entry, in: list, code: Self.code(of: entry))
    // A door that names no entity is its device's only cover.
    if entry["esphome"] != nil { identities += identities.map { $0.dropLast() + [""] } }
    return identities.lazy.compactMap { namesByIdentity[$0] }.first
  }

  /// The reason to skip `entry` if a door and another kind of device would share a command topic.
  func doorConflict(_ entry: JSONValue, in list: ConfigList) -> String? {
    let others = list == .doors ? othersByTopic : doorsByCommandTopic
    return Self.commandTopics(of: entry).lazy.compactMap { others[$0] }.first.map {
      list == .doors
        ? "\($0) sends to this door's command topic; remove it first"
        : "it sends to the command topic of the door \($0)"
    }
  }

  /// A name that is easy to type: `garage-door`, then `garage-door-2`.
  mutating func freeName(for title: String, in list: ConfigList) -> String {
    let words = title.lowercased().split { !$0.isLetter && !$0.isNumber }
    let joined = words.joined(separator: "-").unicodeScalars.filter { !$0.isControl }
    let stem = words.isEmpty ? list.singular : String(joined.prefix(48)).trimmed { $0 == "-" }
    var number = lastNumbers[stem] ?? 1
    func name() -> String { number == 1 ? stem : "\(stem)-\(number)" }
    while names.contains(name()) { number += 1 }
    lastNumbers[stem] = number
    return name()
  }

  private static func commandTopics(of entry: JSONValue) -> [String] {
    ["command", "open_command", "close_command", "stop_command", "set_position"]
      .compactMap { entry["\($0)_topic"]?.string }
  }

  /// What tells a binary sensor from the others on its topic, such as a radio bridge's.
  private static func code(of entry: JSONValue) -> String {
    entry["payload_on"]?.scalarText.flatMap { isCode($0) ? $0 : nil } ?? ""
  }

  private static func isCode(_ payload: String) -> Bool { Bool(setting: payload) == nil }

  /// Two entries with an identity in common are one device, whatever they are called.
  private static func identities(of entry: JSONValue, in list: ConfigList, code: String)
    -> [[String]]
  {
    func texts(_ key: String) -> [String] {
      (entry[key]?.array ?? [entry[key] ?? .null]).compactMap(\.scalarText)
    }
    if let place = entry["esphome"] {
      let parts = ["host", "port", "entity"].map { place[$0]?.scalarText?.trimmed().lowercased() }
      return [[list.rawValue, parts[0] ?? "", parts[1] ?? "6053", parts[2] ?? ""]]
    }
    var identities: [[String]] = []
    if let topic = (entry["open_command_topic"] ?? entry["command_topic"])?.string {
      let fallback = [.doors: "OPEN", .switches: "on"][list] ?? ""
      let keys = ["payload_toggle", "payload_open", "payload_on", "payload_press"]
      identities.append([list.rawValue, "to", topic, keys.flatMap(texts).first ?? fallback])
    }
    guard list == .doors || list == .sensors else { return identities }
    let (source, template) =
      entry["state_topic"] != nil
      ? ("state_topic", "value_template")
      : entry["position_topic"] != nil
        ? ("position_topic", "position_template") : ("name", "value_template")
    let readers = texts("json_path") + texts(template).map(plainPath)
    for topic in texts(source) {
      identities += (readers.isEmpty ? [""] : readers).map {
        [list.rawValue, "from", topic, $0, code]
      }
    }
    return identities
  }

  /// Spells a template that is only a path as `json_path` would.
  static func plainPath(_ template: String) -> String {
    let bare = template.filter { !"{} \"']".contains($0) }.map { $0 == "[" ? "." : $0 }
    return String(bare).after(prefix: "value_json.") ?? template
  }
}
