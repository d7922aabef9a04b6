import GarageCore
import GarageKeys
import TextKit

/// Reads what comes before a door moves: the check of the user, and the warning of a close.
extension Entry {
  func login() throws(ConfigProblem) -> UserCheck {
    var login = UserCheck()
    login.command = arguments("command")
    login.timeout = try timeout() ?? login.timeout
    if let type = choice("type"), (type == "command") != (login.command != nil) {
      throw problem(
        "type",
        "is \(type), so the user check \(type == "command" ? "needs a" : "takes no") command")
    }
    if self["scope"] != nil {
      login.scope = Set(
        texts("scope").compactMap { UserCheck.Scope(rawValue: $0.trimmed().lowercased()) })
    }
    return login
  }

  func closeWarnings() throws(ConfigProblem) -> [Door.CloseWarning] {
    let topics = texts("topic").map { Topic($0, on: .broker) }
    guard !topics.isEmpty else { throw problem(nil, "needs the buzzer's topic") }
    let delay = duration("delay") ?? Door.CloseWarning.shortest
    guard delay >= Door.CloseWarning.shortest else {
      throw problem("delay", "must be at least 5 s, so that there is time to get clear")
    }
    return topics.map { topic in
      var warning = Door.CloseWarning(
        signal: Publication(text("payload") ?? "ON", to: topic), delay: delay)
      warning.end = text("payload_off").map { Publication($0, to: topic) }
      return warning
    }
  }
}
