import GarageCore
import GarageKeys
import ImpAgent
import TextKit

private let impCloud = "https://agent.electricimp.com"

extension ConfigKey {
  package static let impAgent: [ConfigKey] = [
    ConfigKey("agent_id", .secret, "The last part of its agent's URL"),
    ConfigKey("app", .text, "The code or name of its app; `garagectl agent info` finds it"),
    ConfigKey("base_url", .text, "Where its agent is", default: impCloud),
    ConfigKey("poll_interval", .duration, "How often watch asks for its status", default: "30"),
  ]
}

extension Entry {

  /// No message quotes the ID or the URL, either of which may be the secret.
  package func agent() throws(ConfigProblem) -> Agent {
    guard let id = text("agent_id")?.trimmed(), !id.isEmpty else {
      throw problem(nil, "needs an agent_id, the last part of its agent's URL")
    }
    guard id.isPlainToken else {
      throw problem("agent_id", "must be only the last part of the URL: letters, digits, - and _")
    }
    let url = (text("base_url") ?? impCloud).trimmed { $0 == "/" || $0 == " " }
    // The URL is shown, as by `list`, so it must hold no secret.
    guard let base = WebAddress(url), !url.contains(where: { "?#@".contains($0) }),
      !url.split(separator: "/").dropFirst(2).contains(id[...])
    else {
      throw problem(
        "base_url", "must be a URL such as https://HOST, without a login or the agent's ID")
    }
    guard base.isSecure || base.isLoopback else {
      throw problem("base_url", "must be https://, or the agent's ID would travel in the clear")
    }
    let interval = duration("poll_interval") ?? 30
    guard interval >= 1 else { throw problem("poll_interval", "must be at least 1 second") }
    let app = text("app")?.trimmed()
    return Agent(
      name: try name(), id: id, app: app?.isEmpty == true ? nil : app, base: base,
      pollInterval: interval)
  }
}
