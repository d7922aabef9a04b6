import CommandKit
import GarageCore
import GarageRuntime
import TextKit

enum Is: Verb {
  private static let heldFor = Option(
    "for", value: "D", help: "And has been for at least this long")

  static let command = Command(
    "is", summary: "Test a state, for scripts",
    discussion: """
      Prints nothing, and exits 0 for yes or 1 for no. When it cannot tell, it says why and exits \
      3 or 4. So test for the state that you want, rather than for its absence.

      --for needs somebody to have looked at least every 15 minutes: a watcher, or cron.
      """,
    operands: StateQuestion.operands, options: [heldFor, .timeout],
    examples: [
      Example("garagectl is left closed || echo check the door", "Speak up unless it is closed"),
      Example("garagectl is left open --for 30m", "Has it been open for half an hour?"),
    ])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    let workspace = try context.workspace()
    let question = try StateQuestion(context, config: workspace.config)
    let duration = try context.duration(heldFor)
    let snapshot = try context.snapshot(of: [question.device], in: workspace)
    let status = snapshot.statuses[0]
    let isSo = question.isAnswered(by: status)
    // `is left offline` is a fair question, but only a broker that we reached can answer it.
    if let failure = snapshot.failure(of: status), !isSo || failure.code != .noState {
      throw failure
    }
    guard isSo, let duration else { return isSo ? .done : .no }
    guard let hasHeld = status.hasHeld(for: duration, at: .now) else {
      throw Failure(
        .noState,
        "cannot tell how long \(status.name) has been \(status.state.text.escaped), as nobody"
          + " was looking; keep `garagectl watch` running, or ask at least every 15 minutes")
    }
    return hasHeld ? .done : .no
  }
}
