import GarageAlerts
import GarageKeys
import SystemKit
import TextKit

// What the notifiers that have a URL share.

extension DeliveryResult {
  /// The server's own words are left out, as they may quote the URL.
  init(of reply: WebRequest.Reply, from server: String, urlAdvice: String = "check the url") {
    let answer = "\(server) answered \(reply.status)"
    self =
      switch reply.status {
      case 200..<300: .delivered
      case 408, 500...: .deferred(answer)
      case 429: .deferred("\(answer), too many requests")
      case 401, 403: .rejected("\(answer): check the token, and that it may write there")
      case 300..<400: .rejected("\(answer), a redirect: give the url that it leads to")
      default: .rejected("\(answer): \(urlAdvice)")
      }
  }
}

extension ConfigKey {
  static let notifierURL = ConfigKey(
    "url", .secret,
    "For ntfy, the server's URL with the topic; for webhook, where to post; for apprise, its URLs")
  static let notifierToken = ConfigKey("token", .secret, "For ntfy and webhook: an access token")
}

extension Entry {
  func token() throws(ConfigProblem) -> String? {
    guard let token = text("token")?.trimmed(), !token.isEmpty else { return nil }
    guard token.utf8.allSatisfy({ (0x21..<0x7F).contains($0) }) else {
      throw problem("token", "has a space or a special character; copy it again")
    }
    return token
  }
}
