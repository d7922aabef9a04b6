import GarageConfig
import GarageCore
import GarageKeys
import JSON

/// The input is a config, then payloads, which go to every topic of its devices.
func exercise(_ bytes: [UInt8]) {
  let parts = bytes.parts
  guard let document = try? JSONDocument(bytes: parts[0]) else { return }
  do {
    let config = try Config(document.root)
    _ = config.warnings.map { $0.text(in: "config.json", document) }
    var house = House(config.devices, hearsCommands: true)
    let now = Instant(uptime: 1, wall: 1)
    for payload in parts.dropFirst().prefix(4) {
      for topic in house.topics {
        _ = house.receive(Message(topic: topic, payload: payload), at: now)
      }
    }
    _ = house.advance(to: now + 1e6)
  } catch {
    _ = error.text(in: "config.json", document)
  }
}
