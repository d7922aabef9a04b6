import GarageCore
import GarageRuntime
import Mail
import Platform
import TextKit

/// What `log` and the dashboard's pane both do with the log.
extension LogFile {
  func lines() throws(Failure) -> [String] {
    do {
      return RollingLog.lines(of: try read())
    } catch {
      throw Failure(.usage, "cannot read \(path.escaped): \(error)")
    }
  }

  func clear(timeout: Seconds) throws(Failure) {
    do {
      let lock = try FileLock(Paths.lock(for: path), timeout: timeout)
      defer { lock.release() }
      try File.replace(path, with: [])
    } catch {
      throw Failure(.usage, "cannot clear \(path.escaped): \(error)")
    }
  }

  static func text(of lines: [String]) -> String { lines.map { $0.escaped + "\n" }.joined() }

  /// `done` gets a line for the user.
  static func mail(
    _ lines: [String], to text: String, on loop: EventLoop,
    done: @escaping (Result<String, Failure>) -> Void
  ) {
    guard let address = MailAddress(text) else {
      return done(.failure(Failure(.usage, "cannot mail to \(text.quoted); \(MailAddress.advice)")))
    }
    let body = lines.isEmpty ? "There are no entries.\n" : Self.text(of: lines)
    Sendmail.send(MailMessage(to: address, subject: "garagectl log", body: body), on: loop) {
      done(
        $0.map { .failure(Failure(.unreachable, "the log was not mailed: \($0.reason)")) }
          ?? .success("handed the log to sendmail, for \(address.text)"))
    }
  }
}
