import GarageCore
import GarageNotifiers
import Mail
import SystemKit
import TextKit

/// The rolling log, which all of a user's processes share.
package struct LogFile {
  /// Far more than the log can hold, so that only somebody else's file is over it.
  private static let sizeLimit = 16 << 20

  private let paths: Paths
  private let system: System
  private let diagnostics: Diagnostics

  init(in paths: Paths, on system: System, _ diagnostics: Diagnostics) {
    self.paths = paths
    self.system = system
    self.diagnostics = diagnostics
  }

  package var path: String { paths.log }

  package static func text(of lines: [String]) -> String {
    lines.map { $0.escaped + "\n" }.joined()
  }

  package func lines() throws(Failure) -> [String] {
    do { return RollingLog.lines(of: try read()) } catch {
      throw Failure(.usage, "cannot read \(path.escaped): \(error)")
    }
  }

  /// `isRoutine` marks what cron may repeat all night; see `RollingLog.adding`.
  package func add(_ entry: String, isRoutine: Bool = false) {
    do {
      let lock = try system.files.lock(for: path, timeout: 1)
      defer { lock.cancel() }
      let old = try read()
      let stamp = Timestamp(system.scheduler.wall).iso
      let new = RollingLog.adding(entry, stamp: stamp, isRoutine: isRoutine, to: old).utf8
      if new.starts(with: old.utf8) {
        try system.files.append(Array(new.dropFirst(old.utf8.count)), to: path)
      } else {
        try system.files.replace(path, with: Array(new), durably: true)
      }
    } catch {
      diagnostics.warn(of: error, in: paths)
    }
  }

  package func clear(timeout: Seconds) throws(Failure) {
    do {
      let lock = try system.files.lock(for: path, timeout: timeout)
      defer { lock.cancel() }
      try system.files.replace(path, with: [], durably: true)
    } catch {
      throw Failure(.usage, "cannot clear \(path.escaped): \(error)")
    }
  }

  /// `done` gets a line for the user.
  package func mail(
    _ lines: [String], to text: String, done: @escaping (Result<String, Failure>) -> Void
  ) {
    guard let address = MailAddress(text) else {
      return done(.failure(Failure(.usage, "cannot mail to \(text.quoted); \(MailAddress.advice)")))
    }
    let body = lines.isEmpty ? "There are no entries.\n" : Self.text(of: lines)
    let message = MailMessage(to: address, subject: "garagectl log", body: body)
    Sendmail.send(message, using: system.processes) { result in
      let failure = result.failure.map { Failure(.unreachable, "the log was not mailed: \($0)") }
      done(
        failure.map { .failure($0) } ?? .success("handed the log to sendmail, for \(address.text)"))
    }
  }

  private func read() throws(SystemError) -> String {
    do {
      return String(decoding: try system.files.read(path, limit: Self.sizeLimit), as: UTF8.self)
    } catch {
      if error.isMissingFile { return "" }
      throw error
    }
  }
}
