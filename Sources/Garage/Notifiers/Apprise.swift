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
  var destination: String { Self.scheme(of: urls[...]) ?? "" }

  init(url: String) { urls = url }

  init(_ entry: Entry) throws(ConfigProblem) {
    urls = entry.text("url")?.trimmed() ?? ""
    guard !destination.isEmpty else {
      throw entry.problem("url", "must be one of Apprise's, such as tgram://BOT_TOKEN/CHAT_ID")
    }
  }

  /// A URL may have commas and spaces of its own, so only a scheme after one starts the next.
  var eachURL: [String] {
    let isGap = { (letter: Character) in letter == "," || letter.isWhitespace }
    var found = [""]
    for index in urls.indices {
      if found.last?.last.map(isGap) == true, Self.scheme(of: urls[index...]) != nil {
        found.append("")
      }
      found[found.count - 1].append(urls[index])
    }
    return found.map { $0.trimmed { $0 == "," || $0.properties.isWhitespace } }.uniqued { $0 }
  }

  private static func scheme(of url: Substring) -> String? {
    let word = String(url.prefix { $0.isASCII && ($0.isLetter || $0.isNumber) })
    return !word.isEmpty && url.hasPrefix(word + "://") ? word : nil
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
