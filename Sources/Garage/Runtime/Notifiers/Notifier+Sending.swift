import GarageAlerts
import GarageCore
import JSON
import Mail
import Platform
import TextKit

extension Notifier {
  /// The exit code by which a command asks to be run again later: `EX_TEMPFAIL`.
  private static let tryLater: Int32 = 75

  /// Makes one try. `id` is the same for each try of a notice. `done` runs once, and never before
  /// this returns. `stamp` writes a Unix time.
  package func send(
    _ notice: Notice, id: String, at now: Instant, stamp: (Seconds) -> String, on loop: EventLoop,
    done: @escaping (DeliveryResult) -> Void
  ) {
    let text = notice.text(at: now)
    switch channel {
    case .ntfy(let address, let token):
      Ntfy.request(notice, text: text, id: id, to: address, token: token, timeout: timeout)
        .send(on: loop) { done(Ntfy.result(for: $0)) }
    case .mail(let recipient):
      let body = "\(text)\n\nTime: \(stamp(notice.time.wall))\nAlert: \(notice.alert.escaped)\n"
      mail(to: recipient, subject: "[garagectl] \(text)", body: body, on: loop, done: done)
    case .desktop: show(notice, text: text, on: loop, done: done)
    case .command(let arguments):
      run(
        arguments, with: Self.variables(of: notice),
        input: notice.event(stamp: stamp).compact + "\n", on: loop, done: done
      ) { $0 == .exited(Self.tryLater) }
    }
  }

  private static func variables(of notice: Notice) -> [String: String] {
    [
      "GARAGECTL_EVENT": notice.kind.rawValue, "GARAGECTL_NAME": notice.name.escaped,
      "GARAGECTL_STATE": notice.state.escaped, "GARAGECTL_PREVIOUS": notice.previous?.escaped ?? "",
      "GARAGECTL_MESSAGE": notice.message,
    ]
  }

  private func mail(
    to recipient: String, subject: String, body: String, on loop: EventLoop,
    done: @escaping (DeliveryResult) -> Void
  ) {
    guard let address = MailAddress(recipient) else {
      return loop.soon { done(.rejected("\(recipient.quoted): \(MailAddress.advice)")) }
    }
    let message = MailMessage(to: address, subject: subject, body: body)
    Sendmail.send(message, timeout: timeout, on: loop) { failure in
      done(failure.map { $0.isLasting ? .rejected($0.reason) : .deferred($0.reason) } ?? .delivered)
    }
  }

  private func show(
    _ notice: Notice, text: String, on loop: EventLoop, done: @escaping (DeliveryResult) -> Void
  ) {
    guard let program = ChildProcess.locate("notify-send") else {
      let advice = "notify-send is not installed; install it with: sudo apt install libnotify-bin"
      return loop.soon { done(.rejected(advice)) }
    }
    // notify-send expands backslashes in the body, and the desktop reads it as markup.
    let spellings: [Unicode.Scalar: String] = [
      "\\": "\\\\", "&": "&amp;", "<": "&lt;", ">": "&gt;",
    ]
    let body = text.unicodeScalars.map { spellings[$0] ?? String($0) }.joined()
    let urgency = notice.isUrgent ? "critical" : "normal"
    // It refuses all but ASCII in cron's locale. A failure passes once the user has logged in.
    run(
      [program, "--app-name=garagectl", "--urgency=\(urgency)", "--", notice.title, body],
      with: ["LC_ALL": "C.UTF-8"], input: "", on: loop, done: done
    ) { _ in true }
  }

  private func run(
    _ arguments: [String], with variables: [String: String], input: String, on loop: EventLoop,
    done: @escaping (DeliveryResult) -> Void, mayPass: @escaping (ChildProcess.Ending) -> Bool
  ) {
    let program = (arguments.first ?? "").escaped
    do {
      try ChildProcess(
        arguments, environment: ChildProcess.inheritedEnvironment.merging(variables) { $1 },
        input: Array(input.utf8), timeout: timeout, on: loop
      ) { result in
        guard let failure = result.failure else { return done(.delivered) }
        let reason = "\(Path.name(of: program)) \(failure)\(result.lastWords)"
        done(mayPass(result.ending) ? .deferred(reason) : .rejected(reason))
      }
    } catch {
      let reason = "cannot run \(program): \(error)"
      loop.soon { done(error.wouldBlock ? .deferred(reason) : .rejected(reason)) }
    }
  }
}
