import GarageCore
import GarageKeys
import TextKit
import Tinkerforge

/// Reads a door's `relay` and `contact`.
extension Entry {
  package func relayActuator() throws(ConfigProblem) -> Door.Actuator? {
    guard let relay = entries("relay").first else { return nil }
    let rivals = [
      "command_topic", "payload_open", "payload_close", "payload_toggle", "payload_stop",
    ]
    if let rival = rivals.first(where: { self[$0] != nil }) {
      throw problem(rival, "competes with relay; keep one, or set this to null")
    }
    guard flag("directional") != true else {
      throw problem("directional", "cannot be true with a relay, which is one push button")
    }
    let setting = self["pulse_time"] == nil ? relay : self
    let time = setting.duration("pulse_time") ?? 1.5
    guard Bricklet.pulseTimes.contains(time) else {
      throw setting.problem("pulse_time", "must be from 0.1 to 5 seconds")
    }
    let pulse = Payload.pulse(time)
    return Door.Actuator(
      topic: try relay.channel(as: .relay, beside: nil),
      payloads: [.open: pulse, .close: pulse, .trigger: pulse])
  }

  package func contactSource() throws(ConfigProblem) -> Source? {
    guard let contact = entries("contact").first else { return nil }
    // A contact is read all the time, and reports only its changes.
    let rivals = ["state_topic", "request_topic", "report_interval", "expire_after"]
    if let rival = rivals.first(where: { self[$0] != nil }) {
      throw problem(rival, "does not go with contact; keep one, or set this to null")
    }
    return Source(try contact.channel(as: .contact, beside: entries("relay").first))
  }

  /// With the levels the wrong way round, `close` would open the door. So they are never guessed.
  package func contactStates() throws(ConfigProblem) -> PayloadMap<DoorState>? {
    guard let contact = entries("contact").first else { return nil }
    guard let level = contact.choice("closed_when") else {
      throw contact.problem(
        nil,
        "needs closed_when, high or low; close the door, and see its level with"
          + " `garagectl discover --brickd HOST`")
    }
    let closed = BrickletEndpoint.payload(isHigh: level == "high")
    return PayloadMap([
      (closed, .closed), (BrickletEndpoint.payload(isHigh: level != "high"), .open),
    ])
  }

  private func channel(as purpose: BrickletEndpoint.Purpose, beside relay: Entry?)
    throws(ConfigProblem)
    -> Topic
  {
    let daemon = try daemon(beside: relay)
    guard let text = text("uid")?.trimmed(), !text.isEmpty else {
      throw problem(nil, "needs a uid; `garagectl discover --brickd HOST` lists them")
    }
    guard let uid = BrickletUID(text) else {
      throw problem(
        "uid", "cannot be \(text.quoted); a Bricklet's UID is base 58, with no 0, O, I or l")
    }
    return BrickletEndpoint(purpose: purpose, uid: uid.description, daemon: daemon)
      .topic(channel: integer("channel") ?? 0)
  }

  private func daemon(beside relay: Entry?) throws(ConfigProblem) -> Brickd {
    // The relay's port and secret belong to the relay's host.
    let neighbour = self["host"] == nil || text("host") == relay?.text("host") ? relay : nil
    guard let name = (text("host") ?? neighbour?.text("host"))?.trimmed(), !name.isEmpty else {
      throw problem(nil, "needs a host, where brickd runs")
    }
    let host = try bareHost(name)
    if let port = text("port"), !port.allSatisfy(\.isNumber) {
      throw problem("port", "cannot be \(port.quoted); use a plain number from 1 to 65535")
    }
    let secret = text("secret") ?? neighbour?.text("secret") ?? ""
    guard secret.allSatisfy(\.isASCII) else {
      throw problem("secret", "must be ASCII, as brickd's is")
    }
    return Brickd(
      host: host, port: integer("port") ?? neighbour?.integer("port") ?? Brickd.usualPort,
      secret: secret.isEmpty ? nil : secret)
  }
}

extension Brickd {
  /// Reads `HOST` or `HOST:PORT`.
  package init?(address text: String, secret: String?) {
    guard let place = try? HostAndPort(text.trimmed(), allowsBareIPv6: true) else { return nil }
    self.init(host: place.host, port: place.port ?? Self.usualPort, secret: secret)
  }
}
