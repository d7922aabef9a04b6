/// A door is its relay, on its broker. One that can only be watched is its sensors.
package struct DoorID: Hashable, Sendable {
  /// The same for every spelling of one relay. Doors that share it share a lock.
  package var relay: String
  /// Empty for hardware that is the same at any address.
  package let broker: String
  /// Tells apart the doors of one board; empty if the config knows of no other.
  package let channel: String

  package init(of device: Device, broker address: String) {
    let actuator = device.door?.actuator
    relay = actuator?.relay ?? device.sourcePlaces.joined(separator: "\n")
    broker = (actuator?.topic ?? device.sources.first?.topic)?.link == .broker ? address : ""
    channel = actuator?.board?.key ?? ""
  }
}
