/// A list of devices in the config, by its key there.
package enum ConfigList: String, CaseIterable, Sendable {
  case doors, sensors, switches, sliders, buttons, scenes

  /// What one entry of the list is called.
  package var singular: String { self == .switches ? "switch" : String(rawValue.dropLast()) }
}
