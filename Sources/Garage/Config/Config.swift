import GarageAlerts
import GarageCore
import GarageHub
import GarageKeys
import GarageNotifiers
import GarageRules
import JSON
import TextKit

/// The config file, checked whole.
package struct Config: Equatable, Sendable {
  /// The newest format that this release reads.
  package static let version: Int = 1

  package var account: Account = Account()
  package var broker: Broker?
  package var devices: [Device] = []
  package var screens: [Screen] = []
  package var notifiers: [Notifier] = []
  /// One for each device that an entry is about.
  package var alerts: [AlertRule] = []
  /// One for each entry, also for a pattern that matches nothing yet.
  package var alertEntries: [AlertRule] = []
  package var rules: [Rule] = []
  package var location: Location?
  package var heartbeat: Heartbeat?
  package var login: UserCheck?
  /// Nil unless a door is published.
  package var hub: Hub?
  package var history: HistorySettings = HistorySettings()
  /// `state_dir`, as it was written.
  package var stateFolder: String?
  package var warnings: [ConfigProblem] = []
  /// The warnings that no edit may add, although a config that has them still works.
  package var faults: [ConfigProblem] = []

  package init() {}

  package init(_ json: JSONValue) throws(ConfigProblem) {
    guard json.members != nil else { throw ConfigProblem([], "must be an object, in { }") }
    let root = Entry(json)
    if let version = root.number("version"), version > Double(Self.version) {
      throw root.problem(
        "version", "is \(version.plainText), from a newer garagectl; upgrade this one")
    }
    let sections = ConfigSection.all.filter { root[$0.name] != nil }
    try root.check(
      against: ConfigKey.topLevel, others: ConfigSection.all.map(\.name), warnings: &warnings)
    for section in sections where !(section.isSwitch && root.flag(section.name) != nil) {
      let key = ConfigKey(section.name, .object(section.keys), isList: section.isList, section.help)
      try root.check(key, warnings: &warnings)
    }

    stateFolder = root.text("state_dir")
    history = try HistorySettings(in: root, warnings: &warnings)
    if let entry = root.entries("account").first { account = try Account(entry) }
    if let entry = root.entries("broker").first {
      broker = try Broker(entry, account: account)
      if broker?.lease == .off, entry.choice("lease") ?? "off" != "off" {
        warnings.append(entry.problem("lease", "is ignored, as Adafruit IO retains nothing"))
      }
    }
    var list = DeviceList(account: account, broker: broker, in: root)
    if let broker { account = account.login(at: broker.url) }
    for section in sections {
      guard let kind = section.kind else { continue }
      for entry in root.entries(section.name) { try list.add(entry, as: kind) }
    }
    devices = try list.finished(warnings: &warnings)
    try readScenesAndScreens(in: root)
    notifiers = try root.notifiers()
    location = try root.entries("location").first?.location()
    heartbeat = try root.entries("heartbeat").first?.heartbeat()
    try readAlerts(in: root)
    login = try root.entries("login").first?.login()
    rules = try root.rules(in: self)
    try readHub(in: root)
  }

  package var doors: [Device] { devices.filter { $0.kind == .door } }

  /// What the devices are asked for their states with.
  package var requests: Set<Publication> { Set(devices.compactMap(\.request)) }

  /// What a link leads to, for messages and for the keys of saved readings. It holds no secret.
  package func name(of link: LinkID) -> String {
    link.endpoint?.description ?? broker?.url.description ?? "the broker"
  }

  /// The devices of these names, ignoring case, each once. For commands, which take no pattern.
  package func devices(named names: [String]) throws(Failure) -> [Device] {
    let found = try devices(matching: names)
    let known = Set(found.map { $0.name.lowercased() })
    guard let pattern = names.first(where: { !known.contains($0.trimmed().lowercased()) }) else {
      return found
    }
    throw Failure(
      .usage, "\(pattern.quoted) is a pattern, which is only for reads; name each device")
  }

  /// The same, where a name may have `*` and `?`.
  package func devices(matching names: [String]) throws(Failure) -> [Device] {
    let index = NameIndex(devices.map(\.name))
    var taken: Set<Int> = []
    var found: [Device] = []
    for name in names {
      let positions = index.positions(matching: name)
      guard !positions.isEmpty else { throw unknown(name) }
      found += positions.filter { taken.insert($0).inserted }.map { devices[$0] }
    }
    return found
  }

  package func device(named name: String) throws(Failure) -> Device {
    try devices(named: [name])[0]
  }

  /// Reads a condition. With a pattern, it must hold for each device.
  package func conditions(in text: String) throws(Failure) -> [Condition] {
    try conditions(in: text, NameIndex(devices.map(\.name)))
  }

  func conditions(in text: String, _ index: NameIndex) throws(Failure) -> [Condition] {
    let find = { (name: String) in index.positions(matching: name).map { devices[$0] } }
    let conditions = try Condition.parse(text, find: find, unknown: unknown)
    if let mute = conditions.first(where: \.device.sources.isEmpty)?.device {
      throw Failure(.usage, "\(mute.name) reports no state; give it a state_topic")
    }
    return conditions
  }

  func unknown(_ name: String) -> Failure {
    let names = devices.map(\.name)
    let choice =
      names.isEmpty || names.count > 8 ? "see `garagectl list`" : "use \(names.listed())"
    let hint = name.nearest(in: names).map { "did you mean \($0)?" } ?? choice
    return Failure(.usage, "there is no device \(name.quoted); \(hint)")
  }
}
