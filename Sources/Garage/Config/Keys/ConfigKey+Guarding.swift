import GarageCore
import GarageKeys

/// The keys of alerts, rules, the login and a door's warning.
extension ConfigKey {
  static let alert: [ConfigKey] = [
    ConfigKey("device", .text, "The device's name, a pattern with * and ?, or broker"),
    ConfigKey(
      "state", .payload,
      "The state that raises it; offline also covers silence, and a door has obstructed and stuck",
      default: "every change"),
    ConfigKey("above", .number, "Tell of a number above this"),
    ConfigKey("below", .number, "Tell of a number below this"),
    ConfigKey(
      "hysteresis", .number, "How far back a number must come for the all-clear",
      default: "2% of the limit, at least 0.2"),
    ConfigKey("for", .duration, "How long it must last first", default: "0"),
    ConfigKey("repeat", .duration, "The time between reminders", default: "none"),
    ConfigKey("if", .text, isList: true, "Conditions that must hold too, such as `mode away`"),
    ConfigKey("between", .text, "When it may be raised, such as 22:00-06:00 or sunset+30m-sunrise"),
    ConfigKey(
      "blind_after", .durationOrFalse,
      "Tell when it has had no state to judge for this long; false for never", default: "5m"),
    ConfigKey(
      "priority", .choice(Notice.Priority.allCases.map(\.rawValue)), "How urgent its notices are",
      default: "high; default for a change"),
    ConfigKey("message", .text, "Your own words for it, with {name} and {state}"),
    ConfigKey("notify", .text, isList: true, "The notifiers that get its notices", default: "all"),
    ConfigKey("name", .text, "What snooze and alert call it", default: "DEVICE-STATE"),
  ]

  static let rule: [ConfigKey] = [
    ConfigKey("name", .text, "What the history and its notices call it"),
    ConfigKey("when", .text, "The condition that sets it off, such as `left open for 15m`"),
    ConfigKey("at", .text, "In place of when, a time of day such as 22:00 or sunset+30m"),
    ConfigKey("if", .text, isList: true, "Conditions that must hold too"),
    ConfigKey("between", .text, "When it may fire, such as 22:00-06:00 or sunset-sunrise"),
    ConfigKey("do", .text, isList: true, "Its steps, such as `close left` or `close --all`"),
    ConfigKey("unwarned", .flag, "Let it close a door that gives no warning", default: "false"),
    ConfigKey("notify", .text, isList: true, "Who is told when it cannot act", default: "all"),
    ConfigKey(
      "blind_after", .durationOrFalse,
      "Tell when it has had no state to judge for this long; false for never", default: "5m"),
  ]

  static let heartbeat: [ConfigKey] = [
    ConfigKey("url", .secret, "What the watcher fetches while all is well"),
    ConfigKey("every", .duration, "The time between beats", default: "1m"),
  ]

  static let location: [ConfigKey] = [
    ConfigKey("latitude", .number, "Degrees north; south is negative"),
    ConfigKey("longitude", .number, "Degrees east; west is negative"),
  ]

  package static let login: [ConfigKey] = [
    ConfigKey(
      "type", .choice(["fingerprint", "command"]), "How the user is checked",
      default: "fingerprint, unless there is a command"),
    ConfigKey("command", .arguments, "A program that exits 0 to let you in"),
    ConfigKey(
      "scope", .choice(UserCheck.Scope.allCases.map(\.rawValue)), isList: true, "What asks for it",
      default: "all of these"),
    ConfigKey("timeout", .duration, "How long to wait for it", default: "30"),
  ]

  static let closeWarning = ConfigKey(
    "close_warning",
    .object([
      ConfigKey("topic", .topic, isList: true, "Where the buzzer or light takes commands"),
      ConfigKey("payload", .payload, "What starts it", default: "ON"),
      ConfigKey("payload_off", .payload, "What ends it, if it does not end by itself"),
      ConfigKey("delay", .duration, "The wait before the close; at least 5 s", default: "5"),
    ]), isList: true, "A buzzer or light that goes off before each close")
}
