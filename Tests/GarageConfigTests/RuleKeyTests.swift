import GarageConfig
import GarageKeys
import JSON
import TestKit
import Testing

struct RuleKeyTests {
  private func config(_ keys: JSONValue, warning: JSONValue = ["topic": "buzzer"]) throws -> Config
  {
    var rule: JSONValue = ["name": "night", "when": "left open for 15m", "do": "close left"]
    for member in keys.members ?? [] { rule[member.key] = member.value }
    return try Config([
      "doors": [
        ["name": "left", "state_topic": "l", "command_topic": "l/set", "close_warning": warning],
        ["name": "shed", "state_topic": "s", "command_topic": "s/set"],
      ],
      "sensors": [["name": "motion"], ["name": "heat"]], "switches": [["name": "lamp"]],
      "scenes": [["name": "dark", "steps": ["set lamp off"]]], "login": ["scope": "open"],
      "rules": [rule],
    ])
  }

  @Test(
    arguments: [
      (["do": "close shed"], "gives no warning"), (["do": "close --all"], "shed gives no warning"),
      (["do": "close left --force"], "takes no"), (["do": "open left"], "user check"),
      (["do": .null], "needs \"do\""), (["do": "close lefft"], "did you mean left"),
      (["at": "22:00"], "needs either"), (["when": .null], "needs either"),
      (["when": .null, "at": "sunset"], "where the sun is"),
      (["when": .null, "at": "12:00", "between": "22:00-06:00"], "never has 12:00"),
      (["if": "left closed"], "exclude each other"),
      (["if": ["heat above 5", "heat below 2"]], "exclude each other"),
      (["when": "left unknown"], "not known"), (["when": "left offline"], "availability_topic"),
      (["iff": "motion clear"], "may be a safeguard"), (["notify": "nobody"], "is not known"),
    ] as [(JSONValue, String)])
  func oneThatCanNeverRunIsRefusedWithItsCause(keys: JSONValue, cause: String) {
    let problem = thrown(ConfigProblem.self) { try config(keys) }
    #expect(problem?.message.contains(cause) == true, "\(problem?.message ?? "")")
  }

  @Test func aDeviceThatIsNamedLikeAFlagIsOnlyThatDevice() throws {
    let config = try Config([
      "doors": [
        ["name": "--all", "state_topic": "l", "command_topic": "l/set"],
        ["name": "shed", "state_topic": "s", "command_topic": "s/set"],
      ],
      "rules": [["name": "night", "at": "22:00", "do": "close --all", "unwarned": true]],
    ])
    #expect(config.rules.first?.steps.map(\.device.name) == ["--all"])
  }

  @Test func itReadsBackAsASentence() throws {
    let keys: JSONValue = [
      "if": "motion clear for 5m", "between": "22:00-06:00", "do": ["close --all", "trigger dark"],
      "unwarned": true, "_note": "mine",
    ]
    #expect(
      try config(keys).rules.first?.sentence
        == "When left has been open for 15 min, between 22:00 and 06:00, if motion has been clear"
        + " for 5 min: close left and shed, then set lamp off.")
  }

  @Test(
    arguments: [
      ["topic": ["buzzer", "light"]],
      [["topic": "buzzer"], ["topic": "light", "payload": "FLASH"]],
    ] as [JSONValue])
  func aWarningMayHaveSeveralTopics(warning: JSONValue) throws {
    let door = try config([:], warning: warning).doors.first?.door
    #expect(door?.closeWarnings.map(\.signal.topic.name) == ["buzzer", "light"])
  }
}
