import CommandKit
import GarageCore
import Platform
import TextKit

enum Log: Verb {
  static let command = Command(
    "log", summary: "Print the rolling log",
    discussion: """
      The latest 15,000 characters of connections, state changes, commands, alerts and errors.
      """,
    examples: [Example("garagectl log", "See what happened last night")])

  static func run(_ call: Call) throws(Failure) -> ExitCode {
    let log = try call.context().log
    let text: String
    do {
      text = try log.read()
    } catch {
      throw Failure(.usage, "cannot read \(log.path.escaped): \(error)")
    }
    Console.output.write(
      text.split(separator: "\n").map { String($0).escaped + "\n" }.joined().utf8)
    return .done
  }
}
