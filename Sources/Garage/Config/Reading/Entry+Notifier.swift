import GarageAlerts
import GarageCore
import Mail
import TextKit

/// Reads what runs other programs, or warns of a close.
extension Entry {
  private static let shortestWarning: Seconds = 5

  func notifier() throws(ConfigProblem) -> Notifier {
    var notifier = Notifier(try name(), try channel())
    notifier.timeout = try timeout() ?? notifier.timeout
    let owners = [("url", "ntfy"), ("token", "ntfy"), ("to", "mail"), ("command", "command")]
    for (key, type) in owners where self[key] != nil && type != notifier.type {
      throw problem(key, "is for the type \(type), not \(notifier.type); remove it")
    }
    return notifier
  }

  func login() throws(ConfigProblem) -> UserCheck {
    var login = UserCheck()
    login.command = arguments("command")
    login.timeout = try timeout() ?? login.timeout
    if let type = choice("type"), (type == "command") != (login.command != nil) {
      throw problem(
        "type", "is \(type), so the login \(type == "command" ? "needs a" : "takes no") command")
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

  private func channel() throws(ConfigProblem) -> Notifier.Channel {
    switch choice("type") {
    case "desktop": return .desktop
    case "ntfy": return try ntfy()
    case "mail":
      guard let address = text("to").flatMap(MailAddress.init) else {
        throw problem("to", "must be the recipient; \(MailAddress.advice)")
      }
      return .mail(to: address.text)
    case "command":
      guard let arguments = arguments("command") else {
        throw problem(nil, #"needs a command, such as ["~/bin/tell-me"]"#)
      }
      return .command(arguments)
    default: throw problem(nil, "needs a type: \(ConfigKey.notifierTypes.listed())")
    }
  }

  /// Neither the URL nor the token is quoted: a topic works as a password.
  private func ntfy() throws(ConfigProblem) -> Notifier.Channel {
    let url = (text("url") ?? "").trimmed { $0 == "/" || $0.properties.isWhitespace }
    let hasTopic = url.prefix { $0 != "?" }.split(separator: "/").count >= 3
    guard hasTopic, let address = WebAddress(url) else {
      throw problem("url", "must be the server with the topic, such as https://ntfy.sh/TOPIC")
    }
    let token = text("token")?.trimmed()
    guard token?.utf8.allSatisfy({ (0x21..<0x7F).contains($0) }) ?? true else {
      throw problem("token", "has a space or a special character; copy it again")
    }
    return .ntfy(address, token: token?.isEmpty == true ? nil : token)
  }

  private func timeout() throws(ConfigProblem) -> Seconds? {
    guard duration("timeout") != 0 else { throw problem("timeout", "must be above 0") }
    return duration("timeout")
  }
}
