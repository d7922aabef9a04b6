import Foundation
import JSON
import Testing

/// Devices and a broker that other people wrote.
@Suite(.endToEnd, .outside) struct OtherSoftwareTests {
  private func startPeer(_ script: String, in home: Home) throws -> Child {
    try Child([
      Outside.program("python", from: "peers"), "\(Home.project)/Tests/Outside/\(script)",
      String(home.broker.port),
    ])
  }

  /// Runs `start`, and returns once each of the topics has had its payload.
  private func once(_ wanted: [String: String], in home: Home, start: () throws -> Child) throws
    -> Child
  {
    let client = try home.broker.client()
    try client.subscribe("#")
    let peer = try start()
    try waitUntil("\(wanted) from \(peer)") {
      wanted.allSatisfy { client.texts(on: $0.key).last == $0.value }
    }
    return peer
  }

  @Test func findsReadsAndMovesAnHAMQTTDiscoverableCover() throws {
    let home = try Home()
    try home.configure([:])
    let cover = try once(["hmd/cover/garage/door/state": "closed"], in: home) {
      try startPeer("cover.py", in: home)
    }
    try home.run("discover", "--add")
    #expect(try home.run("status", "garage-door").output == "closed\n")
    try home.run("open")
    #expect(try home.run("status", "garage-door").output == "open\n")
    try home.run("close")
    #expect(cover.output == "got OPEN\ngot CLOSE\n")
    cover.signal(SIGKILL)
    try home.run("wait", "garage-door", "offline", "--timeout", "60")
  }

  @Test func findsAndReadsAHomie4Device() throws {
    let home = try Home()
    try home.configure([:])
    let topics = ["homie/garage/state/state": "closed", "homie/garage/$state": "ready"]
    let door = try once(topics, in: home) { try startPeer("homie_door.py", in: home) }
    try home.run("discover", "--add")
    #expect(try home.run("status", "garage-state").output == "closed\n")
    try home.configure([
      "doors": [["name": "main", "preset": "homie", "id": "garage/state/state"]]
    ])
    try home.run("open", "--no-wait")
    try door.expect(text: "got open")
    door.signal(SIGKILL)
    try home.run("wait", "main", "offline", "--timeout", "60")
  }

  @Test func findsAndReadsMQTTIO() throws {
    let home = try Home()
    try home.configure([:])
    let settings = """
      mqtt:
        host: 127.0.0.1
        port: \(try home.broker.port)
        topic_prefix: pi
        client_id: pi1
        ha_discovery: {enabled: true}
      reporting: {enabled: false}
      gpio_modules: [{name: m, module: mock}]
      digital_inputs: [{name: reed, module: m, pin: 1, retain: true}]
      digital_outputs: [{name: relay, module: m, pin: 2, timed_set_ms: 500}]
      sensor_modules: [{name: s, module: mock}]
      sensor_inputs: [{name: temp, module: s, interval: 1, retain: true}]
      """
    try write(settings, to: "\(home.path)/io.yml")
    let topics = ["pi/input/reed": "ON", "pi/sensor/temp": "1.00", "pi/status": "running"]
    let peer = try once(topics, in: home) {
      try Child([
        Outside.program("python", from: "mqtt-io"), "-m", "mqtt_io", "\(home.path)/io.yml",
      ])
    }
    try waitUntil("three announcements") {
      try home.run("discover", "--json").json["devices"]?.array?.count == 3
    }
    try home.run("discover", "--add")
    #expect(try home.run("status", "mqtt-io-reed").output == "on\n")
    #expect(try home.run("status", "mqtt-io-temp").output == "1.00\n")
    peer.signal(SIGKILL)
    try home.run("wait", "mqtt-io-reed", "offline", "--timeout", "60")
  }

  @Test func readsThroughAMQTT() throws {
    let home = try Home()
    let reserved = try Socket.reserved()
    let settings = """
      listeners: {default: {type: tcp, bind: "127.0.0.1:\(reserved.port)"}}
      plugins: {amqtt.plugins.authentication.AnonymousAuthPlugin: {allow_anonymous: true}}
      """
    try write(settings, to: "\(home.path)/amqtt.yml")
    _ = try Child([Outside.program("amqtt", from: "amqtt"), "-c", "\(home.path)/amqtt.yml"])
    let client = try waitFor("amqtt to listen") { try? Client(port: reserved.port) }
    try client.publish("g/status/door", "closed", retain: true)
    try home.configure(
      ["doors": [["name": "main", "preset": "ratgdo", "id": "g"]]],
      url: "mqtt://127.0.0.1:\(reserved.port)")
    #expect(try home.run("status", "main", "--timeout", "60").output == "closed\n")
    let watcher = try home.watch()
    try watcher.expect("main", "closed")
    try client.publish("g/status/door", "opening", retain: true)
    try watcher.expect("main", "opening")
  }
}
