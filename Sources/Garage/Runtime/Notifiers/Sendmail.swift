import Mail
import Platform
import TextKit

/// Hands mail to the machine's `sendmail` program.
package enum Sendmail {
  package struct Failure: Equatable, Sendable {
    /// The cause and the way out.
    package let reason: String
    /// Whether another try would fail in the same way.
    package var isLasting: Bool = true
  }

  /// The codes of sysexits.h for bad usage, data, user, permission and set-up.
  private static let lastingCodes: [Int32] = [64, 65, 67, 77, 78]

  /// `done` gets nil once sendmail has taken the message. It never runs before this returns.
  package static func send(
    _ message: MailMessage, timeout: Seconds = 30, on loop: EventLoop,
    done: @escaping (Failure?) -> Void
  ) {
    guard let program = ChildProcess.locate("sendmail") else {
      return loop.soon {
        done(Failure(reason: "there is no sendmail program; install one, such as msmtp-mta"))
      }
    }
    do {
      try ChildProcess(
        [program, "-i", "--", message.recipient.text], input: Array(message.text.utf8),
        timeout: timeout, on: loop
      ) { result in
        let said = String(decoding: result.errors, as: UTF8.self).trimmed()
        let detail = said.isEmpty ? "check its set-up" : "it said \(said.clipped(to: 300).escaped)"
        let isLasting = lastingCodes.contains { result.ending == .exited($0) }
        done(
          result.failure.map { Failure(reason: "sendmail \($0); \(detail)", isLasting: isLasting) })
      }
    } catch {
      loop.soon { done(Failure(reason: "cannot run \(program.escaped): \(error)")) }
    }
  }
}
