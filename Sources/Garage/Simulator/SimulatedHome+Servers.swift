import JSON
import Platform
import SystemKit
import TextKit

/// The devices that need no broker. Each is a server on loopback; port 0 takes any that is free.
extension SimulatedHome {
  /// A door named gate, on a brickd with a relay and a contact.
  package mutating func addBrickd(
    port: Int, travelTime: Seconds, on loop: EventLoop, narrate: @escaping (String) -> Void
  ) throws(SystemError) {
    let motor = DoorMotor(travelTime: travelTime)
    let relay = SimulatedBricklet(.relay2, uid: "Gh4", wiredTo: motor)
    let contact = SimulatedBricklet(.digitalIn2, uid: "Kp7", wiredTo: motor)
    relay.pulsed = { narrate("got a pulse of \($1) ms on channel \($0) of the relay") }
    let brickd = try SimulatedBrickd([relay, contact], port: port, on: loop)
    let entry: JSONValue = [
      "name": "gate", "title": "Gate",
      "relay": ["host": "127.0.0.1", "port": JSONValue(brickd.port), "uid": .string(relay.uid)],
      "contact": ["uid": .string(contact.uid), "closed_when": "high"],
    ]
    list(entry, Self.timing(travelTime), in: "doors")
  }

  /// A door named shed, on a ratgdo with ESPHome's API and encryption.
  package mutating func addESPHome(
    travelTime: Seconds, on loop: EventLoop, narrate: @escaping (String) -> Void
  ) throws(SystemError) {
    let key = "UHJldGVuZCBrZXkgb2YgYSBzaW11bGF0ZWQgc2hlZC4="
    let device = SimulatedESPHome(
      .ratgdo, name: "shed", key: key, travelTime: travelTime, on: LoopTimeline(loop),
      ciphers: OpenSSL())
    device.commandReceived = { narrate("got \($0) on the ESPHome device") }
    let listener = try Listener(loopbackPort: 0, on: loop, accepted: device.accept)
    let place: JSONValue = [
      "host": "127.0.0.1", "port": JSONValue(listener.port), "key": .string(key), "stop": true,
    ]
    list(
      ["name": "shed", "title": "Shed", "esphome": place, "directional": true],
      Self.timing(travelTime), in: "doors")
  }

  /// An Electric Imp agent named clock.
  package mutating func addAgent(on loop: EventLoop, narrate: @escaping (String) -> Void)
    throws(SystemError)
  {
    let agent = SimulatedAgent(id: "pretend-agent")
    agent.commandReceived = { narrate("got \($1.quoted) on \($0) of the agent") }
    let server = try WebServer(on: loop, answer: agent.answer)
    list(
      [
        "name": "clock", "title": "Clock", "agent_id": .string(agent.id), "app": "MatrixClock",
        "base_url": .string(server.url), "poll_interval": 2,
      ], in: "agents")
  }

  /// Adafruit IO with one account, and on it an AdaBox with two doors.
  package mutating func addAdafruit(
    travelTime: Seconds, on loop: EventLoop, narrate: @escaping (String) -> Void
  ) throws(SystemError) {
    let (username, key) = ("pretend", "pretend-key")
    let timeline = LoopTimeline(loop)
    let service = AdafruitService(username: username, key: key, on: timeline)
    let server = try AdafruitServer(service, on: loop) {
      narrate("got \($0.quoted) on \($1.escaped)")
    }
    let box = AdaBox(username: username, travelTime: travelTime)
    servers += [server, AdafruitWire(box, to: service, key: key, on: timeline)]
    config["account"] = ["username": .string(username), "password": .string(key)]
    config["broker"] = ["url": .string(server.url), "service": "adafruit"]
    for side: JSONValue in ["left", "right"] {
      list(["name": side, "preset": "adabox", "id": side], in: "doors")
    }
  }
}
