import GarageConfig
import GarageCore
import Platform
import TextKit

extension Account {
  private static let longestPassword = 65535

  /// Gets the password from wherever it is kept. Returns the program that is asked for it, if any;
  /// without one, `done` has already run.
  @discardableResult
  package func fetchPassword(
    workspace: Workspace, done: @escaping (Result<String?, Failure>) -> Void
  )
    -> ChildProcess?
  {
    func fail(_ message: String) { done(.failure(Failure(.usage, message))) }
    do throws(SystemError) {
      switch ThisProcess.variable("GARAGECTL_PASSWORD").map(Password.text) ?? password {
      case nil: done(.success(nil))
      case .text(let text) where text.utf8.count > Self.longestPassword:
        fail(
          "the password is longer than MQTT's 65,535 bytes; set it again with `garagectl account`")
      case .text(let text): done(.success(text))
      case .file(let named):
        let bytes = try File.read(workspace.file.resolve(named), limit: Self.longestPassword)
        done(.success(Self.firstLine(of: bytes)))
      case .command(let arguments):
        return try ChildProcess(
          workspace.file.resolve(command: arguments), timeout: nil,
          outputLimit: Self.longestPassword,
          on: workspace.loop
        ) { result in
          // Neither its output nor its arguments are shown: either may hold the secret.
          if let failure = result.failure {
            return fail("the password_command \(failure); try it by hand")
          }
          done(.success(Self.firstLine(of: result.output)))
        }
      }
    } catch {
      if case .file(let named) = password {
        fail("cannot read the password_file \(workspace.file.resolve(named).escaped): \(error)")
      } else {
        fail("cannot run the password_command: \(error)")
      }
    }
    return nil
  }

  private static func firstLine(of bytes: [UInt8]) -> String {
    let line = bytes.prefix { $0 != UInt8(ascii: "\n") && $0 != UInt8(ascii: "\r") }
    return String(decoding: line, as: UTF8.self).trimmed { $0 == "\u{FEFF}" }
  }
}
