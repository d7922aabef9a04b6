import GarageConfig
import GarageCore
import GarageLinks
import SystemKit
import TextKit

extension Account {
  private static let longestPassword = 65535

  /// Gets the password from wherever it is kept. Returns the program that is asked for it, if any;
  /// without one, `done` has already run.
  @discardableResult
  package func fetchPassword(
    _ context: LinkContext, done: @escaping (Result<String?, Failure>) -> Void
  )
    -> Cancellable?
  {
    func fail(_ message: String) { done(.failure(Failure(.usage, message))) }
    switch context.system.processes.variable("GARAGECTL_PASSWORD").map(Password.text) ?? password {
    case nil: done(.success(nil))
    case .text(let text) where text.utf8.count > Self.longestPassword:
      fail("the password is longer than MQTT's 65,535 bytes; set it again with `garagectl account`")
    case .text(let text): done(.success(text))
    case .file(let named):
      let path = context.folder.resolve(named)
      do {
        done(
          .success(
            Self.firstLine(of: try context.system.files.read(path, limit: Self.longestPassword))))
      } catch {
        fail("cannot read the password_file \(path.escaped): \(error)")
      }
    case .command(let arguments):
      var launch = Launch(context.folder.resolve(command: arguments), timeout: nil)
      launch.outputLimit = Self.longestPassword
      return context.system.processes.run(launch) { result in
        // Neither its output nor its arguments are shown: either may hold the secret.
        if let failure = result.failure {
          return fail("the password_command \(failure); try it by hand")
        }
        done(.success(Self.firstLine(of: result.output)))
      }
    }
    return nil
  }

  private static func firstLine(of bytes: [UInt8]) -> String {
    let line = bytes.prefix { $0 != UInt8(ascii: "\n") && $0 != UInt8(ascii: "\r") }
    return String(decoding: line, as: UTF8.self).trimmed { $0 == "\u{FEFF}" }
  }
}
