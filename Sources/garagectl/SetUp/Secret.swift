import GarageCore
import Platform
import TextKit

/// A secret that stays out of the shell's history and the process list.
enum Secret {
  /// Asks on a terminal, without showing it. Otherwise it is the next line of standard input.
  static func read(_ question: String) throws(Failure) -> String {
    let line = Console.input.isTerminal ? Prompt.secret(question) : Prompt.readLine()
    guard let secret = line?.trimmed({ $0 == "\u{FEFF}" }), !secret.isEmpty else {
      throw Failure(.usage, "no \(question.lowercased()) came on standard input; nothing was saved")
    }
    return secret
  }
}
