import GarageAlerts
import GarageKeys
import SystemKit
import TextKit

/// Posts the JSON that a command would get.
struct Webhook: NotifierKind {
  static let type = "webhook"
  static let program: (name: String, package: String)? = ("curl", "curl")
  static let keys: [ConfigKey] = [.notifierURL, .notifierToken]

  private let address: WebAddress
  private let token: String?

  /// The URL is never quoted: its path often works as a password.
  init(_ entry: Entry) throws(ConfigProblem) {
    guard let address = WebAddress(entry.text("url")?.trimmed() ?? "") else {
      throw entry.problem("url", "must be where to post, such as https://HOST/PATH")
    }
    self.address = address
    token = try entry.token()
  }

  var destination: String { address.host }
  /// Like a command, it may set off something that must not happen twice.
  var mayRepeat: Bool { false }

  func send(_ attempt: DeliveryAttempt, done: @escaping (DeliveryResult) -> Void) {
    var headers = ["Content-Type": "application/json", "Idempotency-Key": attempt.id]
    headers["Authorization"] = token.map { "Bearer \($0)" }
    WebRequest(
      address, headers: headers, body: attempt.notice.event.compact, timeout: attempt.timeout
    )
    .send(using: attempt.processes) { outcome in
      switch outcome {
      case .failure(let fault): done(.deferred(fault.reason))
      case .success(let reply): done(DeliveryResult(of: reply, from: "the webhook"))
      }
    }
  }
}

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
