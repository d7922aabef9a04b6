import GarageAlerts
import GarageCore
import JSON
import Platform
import TextKit

/// How a notice is published to an ntfy server, and what its answers mean.
enum Ntfy {
  /// Its code for too many requests at once. Its other 429s are quotas that last the day.
  private static let burstExceeded = 42901

  static func request(
    _ notice: Notice, text: String, id: String, to address: WebAddress, token: String?,
    timeout: Seconds
  ) -> WebRequest {
    var headers = [
      "Title": notice.title.clipped(to: 200), "Priority": notice.isUrgent ? "4" : "3",
      "Content-Type": "text/plain; charset=utf-8",
      // A second try of a message that did arrive replaces it on the phone.
      "X-Sequence-ID": id,
    ]
    if notice.kind != .change { headers["Tags"] = notice.isUrgent ? "warning" : "white_check_mark" }
    headers["Authorization"] = token.map { "Bearer \($0)" }
    // Past 4,096 bytes, a message becomes an attachment.
    return WebRequest(address, headers: headers, body: text.clipped(to: 1000), timeout: timeout)
  }

  /// The server's own words are left out, as they may name the topic.
  static func result(for outcome: Result<WebRequest.Reply, WebRequest.Failure>) -> DeliveryResult {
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
