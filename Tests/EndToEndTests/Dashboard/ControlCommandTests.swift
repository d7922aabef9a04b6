import JSON
import Testing

@Suite(.endToEnd) struct ControlCommandTests {
  /// A home whose `lamp` and `fan` do as they are told, and whose `deaf` does not.
  private func home() throws -> (home: Home, hub: Client, door: ScriptedDoor) {
    let home = try Home()
    let (hub, door) = (try home.broker.client(), try home.door(state: "open"))
    hub.onMessage { message in
      guard ["lamp/set", "fan/set"].contains(message.topic) else { return }
      hub.send(String(message.topic.dropLast(4)), message.text, retain: true)
    }
    try hub.subscribe("+/set")
    for topic in ["lamp", "deaf"] { try home.retain(topic, "off") }
    try home.configure([
      "doors": [door.entry()],
      "switches": [["name": "lamp", "availability_topic": "lamp/online"], ["name": "deaf"]],
      "sliders": [["name": "fan", "min": -10]],
      "buttons": [["name": "bell", "command_topic": "bell/set"]],
      "scenes": [
        ["name": "night", "steps": ["set lamp on", "close left", "trigger bell"]],
        ["name": "rough", "steps": ["set deaf on", "set fan 3"]],
      ],
    ])
    return (home, hub, door)
  }

  private func sent(to hub: Client) throws -> [String] {
    try hub.settle()
    return hub.received.map { "\($0.topic) \($0.text)" }
  }

  @Test func setsAndPressesOnceAndRetainsNothing() throws {
    let (home, hub, _) = try home()
    #expect(try home.run("set", "lamp", "toggle").output == "lamp is on\n")
    #expect(try home.run("set", "fan", "-4.2").output == "fan is -4\n")
    #expect(try home.run("trigger", "bell").output == "bell was pressed\n")
    #expect(try sent(to: hub) == ["lamp/set on", "fan/set -4", "bell/set PRESS"])
    let latecomer = try home.broker.client()
    try latecomer.subscribe("+/set")
    #expect(try sent(to: latecomer) == [])
  }

  @Test func aValueThatIsNotConfirmedExits6() throws {
    let (home, hub, _) = try home()
    let run = try home.run("set", "deaf", "on", "--timeout", "3", exits: 6)
    #expect(run.errors.contains("deaf did not confirm on, and is off"))
    try home.run("set", "deaf", "on", "--no-wait")
    #expect(try sent(to: hub) == ["deaf/set on", "deaf/set on"])
  }

  @Test func sendsNothingWhenItMustNot() throws {
    let (home, hub, _) = try home()
    for words in [
      "set fan 101", "set left open", "set bell on", "trigger lamp", "trigger night --force",
    ] {
      try home.run(words.split(separator: " ").map(String.init), exits: 2)
    }
    #expect(try home.run("trigger", "night", "--dry-run").output.lines.count == 4)
    try home.retain("lamp/online", "offline")
    try home.run("set", "lamp", "on", exits: 3)
    #expect(try sent(to: hub) == [])
    try home.broker.stop()
    try home.run("trigger", "bell", exits: 4)
    try home.run("trigger", "night", exits: 4)
  }

  @Test func aSceneRunsInOrderUnderTheDoorRules() throws {
    let (home, hub, door) = try home()
    #expect(
      try home.run("trigger", "night").output.lines
        == ["lamp is on", "left is closed", "bell was pressed", "night: 3 of 3 steps done"])
    #expect(try sent(to: hub) == ["lamp/set on", "left/set CLOSE", "bell/set PRESS"])
    #expect(try home.run("trigger", "night").output.contains("left is already closed"))
    #expect(try door.presses == ["CLOSE"])
  }

  @Test func aSceneGoesOnAfterAFailure() throws {
    let (home, _, _) = try home()
    let run = try home.run("trigger", "rough", "--timeout", "3", exits: 6)
    #expect(run.output == "fan is 3\n")
    #expect(run.errors.contains("rough: 1 of 2 steps done"))
  }
}
