import GarageAlerts
import GarageKeys
import Mail
import SystemKit
import TextKit

/// Hands mail to the machine's `sendmail` program.
package struct Sendmail: NotifierKind {
  package static let type: String = "mail"
  package static let program: (name: String, package: String)? = ("sendmail", "msmtp-mta")
  package static let keys: [ConfigKey] = [ConfigKey("to", .text, "For mail: the address")]
  /// The codes of sysexits.h for bad usage, data, user, permission and set-up.
  private static let lastingCodes: [Int32] = [64, 65, 67, 77, 78]

  private let recipient: MailAddress

  package init(_ entry: Entry) throws(ConfigProblem) {
    guard let address = entry.text("to").flatMap(MailAddress.init) else {
      throw entry.problem("to", "must be the recipient; \(MailAddress.advice)")
    }
    recipient = address
  }

  package var destination: String { recipient.text }

  package func send(_ attempt: DeliveryAttempt, done: @escaping (DeliveryResult) -> Void) {
    let (notice, text) = (attempt.notice, attempt.text)
    let body =
      "\(text)\n\nTime: \(Timestamp(notice.time.wall).iso)\nAlert: \(notice.alert.escaped)\n"
    var message = MailMessage(to: recipient, subject: "[garagectl] \(text)", body: body)
    message.importance = [.low, nil, .high, .high][notice.priority.rank]
    Self.send(message, timeout: attempt.timeout, using: attempt.processes, done: done)
  }

  /// `done` never runs before this returns.
  package static func send(
    _ message: MailMessage, timeout: Seconds = 30, using processes: any Processes,
    done: @escaping (DeliveryResult) -> Void
  ) {
    let arguments = [
      processes.locate("sendmail") ?? "sendmail", "-i", "--", message.recipient.text,
    ]
    processes.run(Launch(arguments, input: message.text, timeout: timeout)) { result in
      guard let failure = result.failure else { return done(.delivered) }
      if case .notStarted(let error) = result.ending, error.isMissingFile {
        return done(.rejected("there is no sendmail program; install one, such as msmtp-mta"))
      }
      let said = String(decoding: result.errors, as: UTF8.self).trimmed()
      let detail = said.isEmpty ? "check its set-up" : "it said \(said.clipped(to: 300).escaped)"
      let reason = "sendmail \(failure); \(detail)"
      let isLasting = lastingCodes.contains { result.ending == .exited($0) }
      done(isLasting ? .rejected(reason) : .deferred(reason))
    }
  }
}
