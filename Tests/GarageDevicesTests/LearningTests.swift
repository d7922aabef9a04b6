import GarageDevices
import JSON
import Testing

/// A user who opens and closes a door that takes 12 s, and presses Enter a second after it arrives.
private struct Lesson {
  /// Seconds after the user was asked to move the door. It sets off at 2, and arrives at 14.
  typealias Script = [(time: Double, topic: String, payload: String)]

  var recording = Recording(at: 0)
  private var now = 3.0

  init(retained: [String: String] = [:], idle: Script = []) {
    for (topic, payload) in retained {
      recording.hear(topic: topic, payload: Array(payload.utf8), isRetained: true, at: 0)
    }
    recording.begin(.closed, at: 0)
    play(idle, from: 0)
  }

  init(retained: [String: String] = [:], idle: Script = [], opening: Script, closing: Script) {
    self.init(retained: retained, idle: idle)
    cycle(opening: opening, closing: closing)
  }

  mutating func cycle(opening: Script, closing: Script, resting: Double = 3) {
    for (script, isOpening) in [(opening, true), (closing, false)] {
      recording.begin(isOpening ? .opening : .closing, at: now)
      play(script.filter { $0.time < 15 }, from: now)
      recording.begin(isOpening ? .open : .closed, at: now + 15)
      play(script.filter { $0.time >= 15 }, from: now)
      now += 15 + resting
    }
  }

  mutating func play(_ script: Script, from start: Double) {
    for (time, topic, payload) in script.sorted(by: { $0.time < $1.time }) {
      recording.hear(
        topic: topic, payload: Array(payload.utf8), isRetained: false, at: start + time)
    }
  }

  var proposals: [Proposal] { recording.proposals(name: "side") }
  var commands: [CommandProposal] { proposals.prefix(1).flatMap(recording.commands) }
  var entry: JSONValue? { proposals.first?.keys(with: commands.first) }
}

private func ramp(_ topic: String, from start: Int, to end: Int) -> Lesson.Script {
  (1...12).map { (step: Int) in
    let value: Int = start + (end - start) * step / 12
    return (Double(2 + step), topic, String(value))
  }
}

/// A door with one switch at the bottom, beside these other messages.
private func reed(opening: Lesson.Script, closing: Lesson.Script, idle: Lesson.Script = [])
  -> Lesson
{
  Lesson(
    retained: ["barn/reed": "1"], idle: idle, opening: opening + [(2, "barn/reed", "0")],
    closing: closing + [(14, "barn/reed", "1")])
}

struct LearningTests {
  @Test func learnsCodesInJSONWithTheCommandAndTheAvailability() {
    func report(_ time: Double, _ code: String) -> (Double, String, String) {
      (time, "acme/7/up", #"{"t":\#(time),"drive":{"st":"\#(code)"}}"#)
    }
    let lesson = Lesson(
      retained: ["acme/7/up": report(0, "C").2, "acme/7/lwt": "online", "acme/8/lwt": "online"],
      opening: [(1, "acme/7/do", "raise"), report(2, "U"), report(14, "O")],
      closing: [(1, "acme/7/do", "lower"), report(2, "D"), report(14, "C")])
    #expect(lesson.proposals.count == 1)
    #expect(
      lesson.entry == [
        "state_topic": "acme/7/up", "json_path": "drive.st", "state_closed": "C", "state_open": "O",
        "state_opening": "U", "state_closing": "D", "availability_topic": "acme/7/lwt",
        "command_topic": "acme/7/do", "payload_open": "raise", "payload_close": "lower",
        "travel_time": 19,
      ])
  }

  @Test func aSwitchThatLetsGoAtOnceIsAtTheBottom() {
    let lesson = reed(opening: [], closing: [])
    #expect(
      lesson.proposals.map { $0.keys(with: nil) } == [
        ["state_topic": "barn/reed", "state_closed": "1", "state_open": "0", "travel_time": 19]
      ])
  }

  @Test func aSwitchThatChangesOnArrivalIsAtTheTop() {
    let lesson = Lesson(
      retained: ["a": "OFF"], opening: [(14, "a", "ON")], closing: [(2, "a", "OFF")])
    #expect(
      lesson.proposals.map(\.keys) == [
        ["open_sensor": ["topic": "a", "payload_on": "ON", "payload_off": "OFF"]]
      ])
  }

  @Test func pairsTwoEndSwitches() {
    let lesson = Lesson(
      retained: ["z/a": #"{"contact":true}"#, "z/reed": "0"],
      opening: [(2, "z/a", #"{"contact":false}"#), (14, "z/reed", "1")],
      closing: [(2, "z/reed", "0"), (14, "z/a", #"{"contact":true}"#)])
    #expect(
      lesson.entry == [
        "closed_sensor": [
          "topic": "z/a", "json_path": "contact", "payload_on": "true", "payload_off": "false",
        ], "open_sensor": ["topic": "z/reed", "payload_on": "1", "payload_off": "0"],
        "travel_time": 17,
      ])
  }

  @Test func learnsAPositionThatRunsBackwards() {
    let lesson = Lesson(
      retained: ["g": "100"], opening: ramp("g", from: 100, to: 0),
      closing: ramp("g", from: 0, to: 100))
    #expect(
      lesson.proposals.map(\.keys) == [
        ["position_topic": "g", "position_closed": 100, "position_open": 0]
      ])
  }

  @Test func cutsANoisyDistanceInTheMiddleAndIgnoresAFailedReading() {
    let lesson = Lesson(
      idle: [(1, "cm", "201"), (2, "cm", "199.5")],
      opening: [(3, "cm", "200"), (9, "cm", "nan"), (12, "cm", "41"), (16, "cm", "40")],
      closing: [(1, "cm", "40.5"), (4, "cm", "201"), (16, "cm", "200")])
    #expect(
      lesson.entry?["value_template"] == "{{ 'open' if value | float < 120 else 'closed' }}")
    #expect(lesson.entry?["sensor_at"] == "top")
  }

  @Test func takesTwoNeighbouringCodes() {
    let lesson = Lesson(
      retained: ["t": "23"], opening: [(3, "t", "22")], closing: [(13, "t", "23")])
    #expect(lesson.entry?["state_open"] == "22" && lesson.entry?["state_closed"] == "23")
  }

  @Test func aTopicIsNoCommandForAWordInTheDevicesName() {
    let topic = "garage-control/door"
    let lesson = Lesson(opening: [(2, topic, "open")], closing: [(14, topic, "closed")])
    #expect(lesson.entry?["state_topic"] == .string(topic))
  }

  @Test func clocksCountersLightsAndCommandsAreNoState() {
    let lesson = Lesson(
      retained: ["g/light": "off", "g/n": "41", "g/at": "10:00:01", "g/set": "CLOSE"],
      opening: [
        (1, "g/set", "OPEN"), (2, "g/light", "on"), (3, "g/n", "42"), (3, "g/at", "10:00:06"),
      ],
      closing: [
        (1, "g/set", "CLOSE"), (3, "g/n", "43"), (3, "g/at", "10:00:24"), (14, "g/light", "off"),
      ])
    #expect(lesson.proposals.map(\.summary) == [])
  }

  @Test func aSecondMoveRulesOutChance() {
    var lesson = reed(opening: [(3, "fridge", "open")], closing: [(9, "fridge", "closed")])
    #expect(lesson.proposals.contains { $0.summary.hasPrefix("fridge") })
    lesson.cycle(opening: [(2, "barn/reed", "0")], closing: [(14, "barn/reed", "1")])
    #expect(lesson.proposals.map { $0.keys["state_topic"] } == ["barn/reed"])
  }

  @Test func switchesThatPairByChanceDoNotCrowdOutTheDoor() {
    var (retained, opening, closing) = (["barn/reed": "1"], Lesson.Script(), Lesson.Script())
    for index in 0..<8 {
      let (topic, time) = ("plug/\(index)", index < 4 ? 3.0 : 13)
      retained[topic] = "ON"
      opening.append((time, topic, "OFF"))
      closing.append((16 - time, topic, "ON"))
    }
    let lesson = Lesson(
      retained: retained, opening: opening + [(2, "barn/reed", "0")],
      closing: closing + [(14, "barn/reed", "1")])
    #expect(lesson.entry?["state_topic"] == "barn/reed")
  }

  @Test func aSlowSensorIsFoundAfterStartingOver() {
    var lesson = Lesson(retained: ["d": "closed"], opening: [], closing: [(1, "d", "open")])
    #expect(lesson.proposals.isEmpty)
    lesson.play([(0, "d", "closed")], from: 39)
    lesson.recording.startOver(at: 39)
    lesson.cycle(opening: [(25, "d", "open")], closing: [(25, "d", "closed")], resting: 20)
    #expect(lesson.entry == ["state_topic": "d"])
  }

  @Test func theSamePayloadBothWaysIsAPress() {
    let press: Lesson.Script = [(1, "cmnd/barn/POWER", "ON"), (1.1, "stat/barn/POWER", "ON")]
    #expect(
      reed(opening: press, closing: press).commands.map(\.keys) == [
        ["command_topic": "cmnd/barn/POWER", "payload_toggle": "ON"]
      ])
  }

  @Test func learnsATopicForEachCommand() {
    let lesson = reed(opening: [(1, "barn/up", "go")], closing: [(1, "barn/down", "go")])
    #expect(
      lesson.commands.map(\.keys) == [
        [
          "open_command_topic": "barn/up", "close_command_topic": "barn/down", "payload_open": "go",
          "payload_close": "go",
        ]
      ])
  }

  @Test func aDoorThatOnlyTellsOfItsEndsIsTimedByItsCommand() {
    let lesson = Lesson(
      opening: [(2, "g/set", "1"), (14, "g/door", "open")],
      closing: [(2, "g/set", "0"), (14, "g/door", "closed")])
    #expect(lesson.entry?["command_topic"] == "g/set" && lesson.entry?["travel_time"] == 17)
  }

  @Test func proposesNoCommandThatItDidNotSeeJustBeforeEachMove() {
    let once: Lesson.Script = [(1, "barn/set", "ON")]
    let held: Lesson.Script = once + [(1.5, "barn/set", "OFF")]
    let stranger: Lesson.Script = [(1, "kitchen/radio", "ON")]
    let lessons = [
      reed(opening: once, closing: []), reed(opening: [(3, "barn/set", "ON")], closing: once),
      reed(opening: held, closing: held), reed(opening: once, closing: once, idle: once),
      reed(opening: stranger, closing: stranger),
      reed(opening: [(-7, "barn/set", "ON")], closing: once),
    ]
    #expect(lessons.map(\.commands.count) == [0, 0, 0, 0, 0, 0])
    #expect(reed(opening: once, closing: once).commands.count == 1)
  }

  @Test func aFloodOfRetainedMessagesLeavesRoomForTheDoor() {
    let large = String(repeating: "x", count: 8000)
    let lesson = Lesson(
      retained: Dictionary(uniqueKeysWithValues: (0..<2200).map { ("junk/\($0)", large) }),
      opening: [(2, "door", "open")], closing: [(14, "door", "closed")])
    #expect(lesson.recording.isIncomplete && lesson.entry?["state_topic"] == "door")
  }

  @Test func aDevicesTextStaysText() {
    let (key, word) = ("a'] }}{{ x['b", "\u{1B}[2J")
    let lesson = Lesson(
      retained: ["n": #"{"\#(key)":5}"#],
      opening: [(2, "n", #"{"\#(key)":90}"#), (2, "door", word)],
      closing: [(14, "n", #"{"\#(key)":5}"#), (14, "door", "shut")])
    #expect(lesson.proposals.map { $0.keys["state_topic"] } == ["door"])
    #expect(!lesson.proposals.contains { $0.summary.contains("\u{1B}") })
  }
}

@Test(arguments: [String(repeating: "1,", count: 300), String(repeating: " ", count: 9000)])
func aPayloadThatIsTooLargeToSearchIsNamed(filler: String) {
  let report = { (state: String) in #"{"other":[\#(filler)1],"door":"\#(state)"}"# }
  let lesson = Lesson(
    opening: [(2, "big", report("open")), (3, "small", "x")], closing: [(14, "big", report("shut"))]
  )
  #expect(lesson.proposals.isEmpty && lesson.recording.cutTopics == ["big"])
}
