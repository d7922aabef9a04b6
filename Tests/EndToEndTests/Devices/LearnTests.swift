import JSON
import Testing

@Suite(.endToEnd) struct LearnTests {
  /// Starts the lesson, and plays each move's messages when it is asked for. `travel` is a pause.
  private func teach(
    _ home: Home, opening: KeyValuePairs<String, String>, closing: KeyValuePairs<String, String>
  ) throws -> Child {
    let lesson = try home.start("add", "door", "side", "--learn", terminal: Child.Terminal())
    try lesson.answer("Enter when the door is fully closed", "")
    for (request, messages) in [("Open it now", opening), ("Close it now", closing)] {
      try lesson.expect(text: request)
      for (topic, payload) in messages {
        guard topic != "travel" else {
          letPass(Double(payload) ?? 0)
          continue
        }
        try home.publish(topic, payload, retain: !topic.contains("/do"))
      }
      try lesson.answer(request, "")
    }
    return lesson
  }

  private func teachCodes(_ home: Home) throws -> Child {
    try home.retain("acme/up", #"{"st":"C"}"#)
    let lesson = try teach(
      home, opening: ["acme/do": "raise", "acme/up": #"{"st":"U"}"#, "acme/up": #"{"st":"O"}"#],
      closing: ["acme/do": "lower", "acme/up": #"{"st":"D"}"#, "acme/up": #"{"st":"C"}"#])
    try lesson.answer("Which is its state?", "")
    return lesson
  }

  private func saved(in home: Home) throws -> JSONValue? {
    try JSONValue(parsing: Array(read(home.configFile).utf8))["doors"]?[0]
  }

  @Test func learnsADoorThatThenWorksAndPublishesNothing() throws {
    let home = try Home()
    try home.configure([:])
    let listener = try home.broker.client()
    try listener.subscribe("#")
    let lesson = try teachCodes(home)
    try lesson.answer("Is that this door's command?", "y")
    try lesson.answer("Save it?", "")
    try lesson.expect(exit: 0)
    try listener.settle()
    #expect(listener.received.count == 7)
    #expect(try home.run("status", "side").output == "closed\n")
    try home.run("open", "side", "--no-wait")
    try listener.settle()
    #expect(listener.texts(on: "acme/do") == ["raise", "lower", "raise"])
  }

  @Test func savesNoCommandWithoutAYes() throws {
    let home = try Home()
    try home.configure([:])
    let lesson = try teachCodes(home)
    for question in ["Is that this door's command?", "Save it?"] { try lesson.answer(question, "") }
    try lesson.expect(exit: 0)
    #expect(try saved(in: home)?["state_topic"] == "acme/up")
    #expect(try saved(in: home)?["command_topic"] == nil)
  }

  @Test func learnsTwoEndSwitchesAndATopicForEachCommand() throws {
    let home = try Home()
    try home.configure([:])
    for (topic, text) in ["barn/low": "1", "barn/high": "0"] { try home.retain(topic, text) }
    let lesson = try teach(
      home, opening: ["barn/do-up": "go", "barn/low": "0", "travel": "5", "barn/high": "1"],
      closing: ["barn/do-down": "go", "barn/high": "0", "travel": "5", "barn/low": "1"])
    try lesson.answer("Which is its state?", "")
    try lesson.answer("Is that this door's command?", "y")
    try lesson.answer("Save it?", "")
    try lesson.expect(exit: 0)
    let listener = try home.broker.client()
    try listener.subscribe("barn/do-up")
    #expect(try home.run("open", "side", "--no-wait").errors == "")
    try listener.settle()
    #expect(listener.received.map(\.text) == ["go"])
    try home.retain("barn/low", "0")
    #expect(try home.run("status", "side").output == "opening\n")
  }

  @Test func asksWhetherASwitchAtTheTopMayStandForClosed() throws {
    let home = try Home()
    try home.configure([:])
    try home.retain("barn/high", "0")
    let lesson = try teach(
      home, opening: ["travel": "5", "barn/high": "1"], closing: ["barn/high": "0", "travel": "5"])
    try lesson.answer("Which is its state?", "")
    try lesson.answer("assume_closed", "y")
    try lesson.answer("Save it?", "")
    try lesson.expect(exit: 0)
    #expect(try saved(in: home)?["assume_closed"] == true)
  }

  @Test func learnsAPosition() throws {
    let home = try Home()
    try home.configure([:])
    try home.retain("gate", #"{"lift":255}"#)
    let lesson = try teach(
      home, opening: ["gate": #"{"lift":99}"#, "gate": #"{"lift":0}"#],
      closing: ["gate": #"{"lift":99}"#, "gate": #"{"lift":255}"#])
    for question in ["Which is its state?", "Save it?"] { try lesson.answer(question, "") }
    try lesson.expect(exit: 0)
    try home.retain("gate", #"{"lift":204}"#)
    #expect(try home.run("status", "--json").json["devices"]?[0]?["position"] == 20)
  }

  @Test func saysSoWhenNothingFollowedTheDoor() throws {
    let home = try Home()
    try home.configure([:])
    let lesson = try teach(home, opening: ["count": "1"], closing: [:])
    try lesson.answer("Try again", "n")
    try lesson.expect(exit: 3)
    #expect(try lesson.output.contains("garagectl topics") && saved(in: home) == nil)
  }

  @Test func findsMistakesBeforeTheDoorIsMoved() throws {
    let home = try Home()
    try home.configure(["sensors": [["name": "taken"]]])
    let mistakes = [
      (["taken", "--learn"], "taken"), (["a", "--learn"], "needs a terminal"),
      (["a", "--learn", "--state-topic", "s"], "leave state_topic out"),
      (["a", "--filter", "g/#"], "goes with --learn"),
    ]
    for (words, reason) in mistakes {
      #expect(try home.run(["add", "door"] + words, exits: 2).errors.contains(reason))
    }
    try home.configure(["account": ["username": "u"], "broker": ["service": "adafruit"]])
    #expect(try home.run("add", "door", "a", "--learn", exits: 2).errors.contains("wildcards"))
  }
}
