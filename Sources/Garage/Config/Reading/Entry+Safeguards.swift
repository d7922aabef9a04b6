import GarageCore
import GarageKeys
import TextKit

/// Reads what comes before a door moves: the check of the user, and the warning of a close.
extension Entry {
  private static let shortestWarning: Seconds = 5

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

  func closeWarning() throws(ConfigProblem) -> Door.CloseWarning {
    guard let topic = topic("topic") else { throw problem(nil, "needs the buzzer's topic") }
    let delay = duration("delay") ?? Self.shortestWarning
    guard delay >= Self.shortestWarning else {
      throw problem("delay", "must be at least 5 s, so that there is time to get clear")
    }
    var warning = Door.CloseWarning(
      signal: Publication(text("payload") ?? "ON", to: topic), delay: delay)
    warning.end = text("payload_off").map { Publication($0, to: topic) }
    return warning
  }

}
