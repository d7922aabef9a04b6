import GarageCore
import GarageDevices
import GarageKeys

extension DeviceKind {
  /// The list that holds this kind, if presets or discovery can fill it.
  package var list: ConfigList? { ConfigList.allCases.first { $0.singular == rawValue } }
}

extension Entry {
  /// This entry over the defaults of its preset, if it names one.
  func withPreset(for kind: DeviceKind, username: String?) throws(ConfigProblem) -> Entry {
    guard self["preset"] != nil, let list = kind.list else { return self }
    if text("preset").flatMap(Preset.named)?.needsUsername == true,
      username.map({ Topic.fault(in: $0) != nil }) ?? true
    {
      throw problem("preset", "needs your Adafruit IO user name; see `garagectl account --help`")
    }
    do {
      return Entry(try Preset.expand(.object(members), in: list, username: username), at: path)
    } catch {
      throw problem(error.key, "cannot be used: \(error)")
    }
  }

  /// What its make calls for when it says nothing. A discovered device shows that by its topic.
  var silenceAdvice: String? {
    let isZigbee = text("state_topic")?.hasPrefix("zigbee2mqtt/") == true
    return (text("preset") ?? (isZigbee ? "zigbee2mqtt" : nil)).flatMap(Preset.named)?.whenSilent
  }
}
