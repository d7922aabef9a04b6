import CommandKit
import GarageConfig
import GarageCore
import GarageRuntime
import TextKit

enum Snooze: Verb {
  static let command = Command(
    "snooze", summary: "Keep an alert quiet for a while",
    discussion: """
      An alert or reminder that falls due meanwhile comes at the end, if it still holds. Changes are \
      dropped. The all-clear of an alert that has gone out still comes.
      """,
    operands: [
      Operand(
        "NAME", help: "An alert, a device for all its alerts, or a pattern", completion: .alerts),
      Operand("D", help: "How long; 0 or off ends a snooze"),
    ],
    examples: [Example("garagectl snooze left 2h", "Work in the garage in peace")])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    let workspace = try context.workspace()
    let rules = try workspace.config.alerts(named: context.operands[0])
    let text = context.operands[1]
    guard let length = text.lowercased() == "off" ? 0 : Seconds(duration: text) else {
      throw Failure(.usage, "a snooze cannot last \(text.quoted); \(Seconds.durationAdvice)")
    }
    context.say(try workspace.snooze(rules, for: length))
    if !workspace.hasWatcher {
      workspace.diagnostics.warn(
        "no watcher of this config runs here for this user; a snooze does not reach other users or machines"
      )
    }
    return .done
  }
}

extension Completion {
  static let alerts = Completion.list("alerts")
  static let notifiers = Completion.list("notifiers")
}
