import Platform
import TextKit

/// Hands mail to the machine's `sendmail` program.
package enum Sendmail {
  /// `done` gets nil once sendmail has taken the message, or else the cause and the way out. It
  /// never runs before this returns.
  package static func send(
    _ message: MailMessage, timeout: Seconds = 30, on loop: EventLoop,
    done: @escaping (_ failure: String?) -> Void
  ) {
    guard let program = ChildProcess.locate("sendmail") else {
      return loop.soon { done("there is no sendmail program; install one, such as msmtp-mta") }
    }
    do {
      try ChildProcess(
        [program, "-i", "--", message.recipient.text], input: Array(message.text.utf8),
        timeout: timeout, on: loop
      ) { result in
        let said = String(decoding: result.errors, as: UTF8.self).trimmed()
        let detail = said.isEmpty ? "check its set-up" : "it said \(said.clipped(to: 300).escaped)"
        done(result.failure.map { "sendmail \($0); \(detail)" })
      }
    } catch {
      loop.soon { done("cannot run \(program.escaped): \(error)") }
    }
  }
}
