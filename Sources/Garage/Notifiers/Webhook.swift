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
