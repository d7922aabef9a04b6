import GarageAlerts
import GarageKeys
import JSON
import SystemKit
import TextKit

/// Publishes to a topic of an ntfy server.
struct Ntfy: NotifierKind {
  static let type = "ntfy"
  static let program: (name: String, package: String)? = ("curl", "curl")
  static let keys: [ConfigKey] = [.notifierURL, .notifierToken]
  /// Its codes for the quotas that last the day. Its other 429s pass within minutes.
  private static let dailyQuotas = [42902, 42905, 42908, 42910]

  private let address: WebAddress
  private let token: String?

  /// Neither the URL nor the token is quoted: a topic works as a password.
  init(_ entry: Entry) throws(ConfigProblem) {
    let url = (entry.text("url") ?? "").trimmed { $0 == "/" || $0.properties.isWhitespace }
    let hasTopic = url.prefix { $0 != "?" }.split(separator: "/").count >= 3
    guard hasTopic, let address = WebAddress(url) else {
      throw entry.problem("url", "must be the server with the topic, such as https://ntfy.sh/TOPIC")
    }
    self.address = address
    token = try entry.token()
  }

  var destination: String { address.host }

  func send(_ attempt: DeliveryAttempt, done: @escaping (DeliveryResult) -> Void) {
    let notice = attempt.notice
    var headers = [
      "Title": notice.title.clipped(to: 200), "Priority": "\(notice.priority.rank + 2)",
      "Content-Type": "text/plain; charset=utf-8",
      // A second try of a message that did arrive replaces it on the phone.
      "X-Sequence-ID": attempt.id,
    ]
    if notice.kind != .change {
      headers["Tags"] = notice.isUrgent || notice.kind == .blind ? "warning" : "white_check_mark"
    }
    headers["Authorization"] = token.map { "Bearer \($0)" }
    // Past 4,096 bytes, a message becomes an attachment.
    WebRequest(
      address, headers: headers, body: attempt.text.clipped(to: 1000), timeout: attempt.timeout
    )
    .send(using: attempt.processes) { done(Self.result(for: $0)) }
  }

  private static func result(for outcome: Result<WebRequest.Reply, WebRequest.Fault>)
    -> DeliveryResult
  {
    switch outcome {
    case .failure(let failure): return .deferred(failure.reason)
    case .success(let reply):
      let code = (try? JSONValue(parsing: reply.body))?["code"]?.int
      if reply.status == 429, let code, dailyQuotas.contains(code) {
        return .rejected("ntfy answered 429: the day's quota is used up")
      }
      return DeliveryResult(
        of: reply, from: "ntfy", urlAdvice: "check that the url is the server's, with the topic")
    }
  }
}
