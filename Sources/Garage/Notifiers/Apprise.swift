import GarageAlerts
import GarageCore
import GarageKeys
import SystemKit
import TextKit

/// Reaches Telegram, Pushover, Slack, Signal and many more through the `apprise` program.
struct Apprise: NotifierKind {
  static let type = "apprise"
  static let program: (name: String, package: String)? = ("apprise", "apprise")
  static let keys: [ConfigKey] = [.notifierURL]

  private let urls: String
  /// Its scheme. Any other part of such a URL may be a token.
  let destination: String

  init(_ entry: Entry) throws(ConfigProblem) {
    urls = entry.text("url")?.trimmed() ?? ""
    destination = String(urls.prefix { $0.isASCII && ($0.isLetter || $0.isNumber) })
    guard !destination.isEmpty, urls.hasPrefix(destination + "://") else {
      throw entry.problem("url", "must be one of Apprise's, such as tgram://BOT_TOKEN/CHAT_ID")
    }
  }

  func send(_ attempt: DeliveryAttempt, done: @escaping (DeliveryResult) -> Void) {
    let notice = attempt.notice
    let program = attempt.processes.locate("apprise")
    // Apprise has no priority of its own. Its services choose icons and colours by this.
    let type =
      notice.kind == .clear
      ? "success"
      : notice.priority == .urgent ? "failure" : notice.priority == .high ? "warning" : "info"
    var launch = Launch(
      [program ?? "apprise", "--title=\(notice.title)", "--notification-type=\(type)"],
      input: attempt.text,
      timeout: attempt.timeout)
    launch.variables = ["APPRISE_URLS": urls, "LC_ALL": "C.UTF-8"]
    // What it prints may quote the URL.
    attempt.processes.run(launch) { result in
      guard program != nil else {
        return done(
          .rejected("apprise is not installed; install it with: sudo apt install apprise"))
      }
      guard let failure = result.failure else { return done(.delivered) }
      done(.deferred("apprise \(failure); check the url"))
    }
  }
}
