import Foundation
import JSON
import Testing

/// Devices send anything.
@Suite(.endToEnd) struct PayloadTests {
  let home: Home

  init() throws { home = try Home() }

  @Test func aPositionIsUnknownWithOneHint() throws {
    let door = try home.door()
    try home.configure(["doors": [door.entry()]])
    let watcher = try home.watch()
    try door.report("99", "99", "99")
    try watcher.expect("left", "unknown")
    try door.report("open")
    try watcher.expect("left", "open")
    let warnings = try watcher.warnings
    #expect(warnings.count == 1)
    #expect(warnings.allSatisfy { $0.contains("99") && $0.contains("state_open") })
  }

  @Test func aPayloadWithoutThePathChangesNothing() throws {
    let door = try home.door(state: #"{"state":"OPEN"}"#)
    try home.configure(["doors": [door.entry(["json_path": "state"])]])
    let watcher = try home.watch()
    try door.report(#"{"battery":42}"#, #"{"state":"closed"}"#)
    try watcher.expect("left", "closed")
    #expect(try watcher.states(of: "left").suffix(2) == ["open", "closed"])
    #expect(try watcher.warnings == [])
  }

  @Test func aDistanceTellsTheStateAndAFailedReadingNone() throws {
    let template: JSONValue = "{{ 'open' if value | float(999) < 100 else 'closed' }}"
    try home.configure(["doors": [["name": "x", "state_topic": "cm", "value_template": template]]])
    let watcher = try home.watch()
    for reading in ["58.5", "100", "nan", "181", "error", "99"] { try home.publish("cm", reading) }
    let expected = ["open", "closed", "unknown", "closed", "unknown", "open"]
    try watcher.wait("\(expected)") { try watcher.states(of: "x").suffix(6) == expected[...] }
  }

  @Test(
    arguments: [
      ([:], "nan"), ([:], "None"), (["json_path": "a"], #"{"a":null}"#),
      (["value_template": "{{ value_json.a }}"], #"{"a":null}"#),
      (["value_template": "{{ value_json.a | round(1) }} C"], #"{"a":null}"#),
    ] as [(JSONValue, String)])
  func aSensorWithoutAReadingIsUnknown(keys: JSONValue, payload: String) throws {
    try home.configure(["sensors": [keys.merging(["name": "x"])]])
    let watcher = try home.watch()
    for text in [#"{"a":1}"#, payload] { try home.publish("x", text) }
    try watcher.expect("x", "unknown")
    #expect(try watcher.warnings == [])
  }

  @Test(
    arguments: [
      ([:], #"{"door":"up"}"#, #"set json_path to the key of its state: "door""#),
      (["json_path": "door"], "closed", "json_path needs a JSON object"),
      (["json_path": "door"], #"{"door":"up"}"#, #"json_path gives "up"; if that is its state"#),
      (["json_path": "door"], #"{"door":{"at":1}}"#, #"go on to "at""#),
      (["json_path": "door"], #"{"door":null}"#, "check the sensor"),
      (["value_template": "{{ value_json.door }}"], "closed", "value_template needs JSON"),
      (["value_template": "{{ value | int }}"], "far", #""far" is not a number"#),
      (["value_template": "{{ {'0': 'closed'}[value] }}"], "7", #"no entry for "7""#),
      (["value_template": "{{ value_json.door | default('closed') }}"], "{}", "check the sensor"),
    ] as [(JSONValue, String, String)])
  func theHintNamesTheCause(keys: JSONValue, payload: String, hint: String) throws {
    try home.configure(["doors": [home.door(state: payload).entry(keys)]])
    let status = try home.run("status", "left", exits: 3)
    #expect(status.errors.contains(hint), "\(status)")
  }

  @Test func anEmptyPayloadMakesADoorUnknown() throws {
    let door = try home.door(state: "open")
    try home.configure(["doors": [door.entry()]])
    let watcher = try home.watch()
    try watcher.expect("left", "open")
    try door.report("")
    try watcher.expect("left", "unknown")
    #expect(try home.run("status", "left", exits: 3).output == "unknown\n")
  }

  @Test func anyBytesStayText() throws {
    try home.configure(["doors": [home.door().entry()], "sensors": [["name": "porch"]]])
    let (watcher, plain) = try (home.watch(), home.start("watch", "--plain"))
    try plain.expect(text: "losed")
    let device = try home.broker.client()
    let payloads: [[UInt8]] = [
      [0], Array(0...255), [0xC3], Array("a\u{1B}[2J\u{7}\r\nb\u{9B}\u{202E}".utf8),
    ]
    for topic in ["left/state", "porch"] {
      for payload in payloads { try device.publish(topic, bytes: payload, retain: true) }
    }
    let status = try home.run("status", exits: 3)
    try device.publish("porch", "done")
    try watcher.expect("porch", "done")
    try plain.expect(text: "done")
    let everything = [watcher.child, plain, status].map { $0.output + $0.errors } + [home.log]
    let controls = everything.joined().unicodeScalars.filter {
      $0 != "\n" && ($0.properties.generalCategory == .control || $0 == "\u{202E}")
    }
    #expect(controls.isEmpty)
  }

  @Test func aPayloadOverTheLimitIsDroppedWithAWarning() throws {
    try home.configure(["sensors": [["name": "porch"]]])
    let watcher = try home.watch()
    try home.publish("porch", String(repeating: "x", count: 256 * 1024 + 1))
    try home.publish("porch", "small")
    try watcher.expect("porch", "small")
    try watcher.expectWarning(containing: "256 KiB")
    #expect(try !watcher.states(of: "porch").contains { $0.hasPrefix("xxx") })
    #expect(try watcher.connections.last == "up")
  }
}
