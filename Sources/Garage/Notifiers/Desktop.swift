import GarageAlerts
import GarageKeys
import SystemKit

/// Shows a notification on this desktop.
struct Desktop: NotifierKind {
  static let type = "desktop"
  static let program: (name: String, package: String)? = ("notify-send", "libnotify-bin")
  static let keys: [ConfigKey] = []

  init(_ entry: Entry) {}

  var destination: String { "this desktop" }

  func send(_ attempt: DeliveryAttempt, done: @escaping (DeliveryResult) -> Void) {
    let program = attempt.processes.locate("notify-send")
    // notify-send expands backslashes in the body, and the desktop reads it as markup.
    let spellings: [Unicode.Scalar: String] = [
      "\\": "\\\\", "&": "&amp;", "<": "&lt;", ">": "&gt;",
    ]
    let body = attempt.text.unicodeScalars.map { spellings[$0] ?? String($0) }.joined()
    let urgency = ["low", "normal", "critical", "critical"][attempt.notice.priority.rank]
    let options = [
      "--app-name=garagectl", "--urgency=\(urgency)", "--", attempt.notice.title, body,
    ]
    var launch = Launch([program ?? "notify-send"] + options, timeout: attempt.timeout)
    // It refuses all but ASCII in cron's locale.
    launch.variables = ["LC_ALL": "C.UTF-8"]
    let advice = "notify-send is not installed; install it with: sudo apt install libnotify-bin"
    // A failure passes once the user has logged in.
    attempt.processes.run(launch) {
      done(program == nil ? .rejected(advice) : DeliveryResult(of: launch, $0, mayPass: true))
    }
  }
}
