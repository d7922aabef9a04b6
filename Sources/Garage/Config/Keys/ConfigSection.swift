import GarageCore
import GarageKeys
import GarageNotifiers

/// A top-level key that holds an object, or a list of them.
package struct ConfigSection: Sendable {
  package let name: String
  package let help: String
  package let isList: Bool
  /// The kind of the devices in it, if it is a device list.
  package let kind: DeviceKind?
  // Built only for the sections that a file has, which keeps start-up short.
  private let makeKeys: @Sendable () -> [ConfigKey]

  package var keys: [ConfigKey] { makeKeys() }
  /// Whether true or false may stand for the whole object.
  var isSwitch: Bool { name == "history" }

  init(
    _ name: String, _ help: String, isList: Bool = false, kind: DeviceKind? = nil,
    keys: @autoclosure @escaping @Sendable () -> [ConfigKey]
  ) {
    self.name = name
    self.help = help
    self.isList = isList || kind != nil
    self.kind = kind
    makeKeys = keys
  }

  package static let all: [ConfigSection] = [
    ConfigSection("account", "The login at the broker", keys: ConfigKey.account),
    ConfigSection("broker", "The MQTT broker", keys: ConfigKey.broker),
    ConfigSection("doors", "Garage doors and gates", kind: .door, keys: ConfigKey.door),
    ConfigSection("sensors", "Devices that only report", kind: .sensor, keys: ConfigKey.sensor),
    ConfigSection("switches", "Devices that are on or off", kind: .switch, keys: ConfigKey.switch),
    ConfigSection("sliders", "Devices that take a number", kind: .slider, keys: ConfigKey.slider),
    ConfigSection("buttons", "Messages to send on demand", kind: .button, keys: ConfigKey.button),
    ConfigSection("agents", "Electric Imp devices", kind: .agent, keys: ConfigKey.agent),
    ConfigSection("scenes", "Commands to run in turn", kind: .scene, keys: ConfigKey.scene),
    ConfigSection("screens", "The dashboard's tabs", isList: true, keys: ConfigKey.screen),
    notifiers, alerts, rules,
    ConfigSection(
      "heartbeat", "A monitor that notices when the watcher falls silent", keys: ConfigKey.heartbeat
    ),
    ConfigSection("publish", "The doors that a watcher shows to a hub", keys: ConfigKey.publish),
    ConfigSection(
      "location", "Where the house is, for sunrise and sunset", keys: ConfigKey.location),
    ConfigSection(
      "login", "A user check, such as a fingerprint, before a door moves", keys: ConfigKey.login),
    ConfigSection(
      "history", "What is recorded for `garagectl history`", keys: HistorySettings.keys),
  ]

  package static let notifiers: ConfigSection = ConfigSection(
    "notifiers", "Ways for alerts to reach you", isList: true, keys: Notifier.keys)
  package static let alerts: ConfigSection = ConfigSection(
    "alerts", "When a watcher notifies you", isList: true, keys: ConfigKey.alert)
  package static let rules: ConfigSection = ConfigSection(
    "rules", "What a watcher does by itself", isList: true, keys: ConfigKey.rule)
}
