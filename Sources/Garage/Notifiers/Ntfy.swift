import GarageAlerts
import GarageKeys
import JSON
import SystemKit
import TextKit

/// Publishes to a topic of an ntfy server.
struct Ntfy: NotifierKind {
  static let type = "ntfy"
  static let program: (name: String, package: String)? = ("curl", "curl")
  static let keys = [
    ConfigKey("url", .secret, "For ntfy: the server's URL with the topic"),
    ConfigKey("token", .secret, "For ntfy: an access token"),
  ]
  /// Its code for too many requests at once. Its other 429s are quotas that last the day.
  private static let burstExceeded = 42901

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
    token = entry.text("token").map { $0.trimmed() }.flatMap { $0.isEmpty ? nil : $0 }
    guard token?.utf8.allSatisfy({ (0x21..<0x7F).contains($0) }) ?? true else {
      throw entry.problem("token", "has a space or a special character; copy it again")
    }
  }

  var destination: String { address.host }

  func send(_ attempt: DeliveryAttempt, done: @escaping (DeliveryResult) -> Void) {
    let notice = attempt.notice
    var headers = [
      "Title": notice.title.clipped(to: 200), "Priority": notice.isUrgent ? "4" : "3",
      "Content-Type": "text/plain; charset=utf-8",
      // A second try of a message that did arrive replaces it on the phone.
      "X-Sequence-ID": attempt.id,
    ]
    if notice.kind != .change { headers["Tags"] = notice.isUrgent ? "warning" : "white_check_mark" }
    headers["Authorization"] = token.map { "Bearer \($0)" }
    // Past 4,096 bytes, a message becomes an attachment.
    WebRequest(
      address, headers: headers, body: attempt.text.clipped(to: 1000), timeout: attempt.timeout
    )
    .send(using: attempt.processes) { done(Self.result(for: $0)) }
  }

  /// The server's own words are left out, as they may name the topic.
  private static func result(for outcome: Result<WebRequest.Reply, WebRequest.Fault>)
    -> DeliveryResult
  {
    switch outcome {
    case .failure(let failure): return .deferred(failure.reason)
    case .success(let reply):
      if reply.isSuccess { return .delivered }
      let code = (try? JSONValue(parsing: reply.body))?["code"]?.int
      let answer = "ntfy answered \(reply.status)"
      switch reply.status {
      case 408, 500...: return .deferred(answer)
      case 429 where code == nil || code == burstExceeded:
        return .deferred("\(answer), too many requests")
      case 429: return .rejected("\(answer): the day's quota is used up")
      case 401, 403: return .rejected("\(answer): check the token, and that it may write the topic")
      case 300..<400: return .rejected("\(answer), a redirect: give the url that it leads to")
      default: return .rejected("\(answer): check that the url is the server's, with the topic")
      }
    }
  }
}
