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

      --for needs somebody to have looked at least every 15 minutes: a watcher, or cron. With \
      --above or --below it needs a watcher. Of several devices, all must fit.
      """,
    operands: StateQuestion.operands,
    options: StateQuestion.options + [StateQuestion.all, heldFor, .timeout],
    examples: [
      Example("garagectl is left closed || echo check the door", "Speak up unless it is closed"),
      Example("garagectl is left open --for 30m", "Has it been open for half an hour?"),
      Example("garagectl is left not open", "Any condition will do"),
      Example("garagectl is freezer --above -12", "Is it too warm?"),
      Example("garagectl is --all closed", "Are all the doors closed?"),
    ])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    let workspace = try context.workspace()
    let question = try StateQuestion(context, for: try context.duration(heldFor), in: workspace)
    let snapshot = try context.snapshot(
      of: question.devices, withPast: question.isTimed, in: workspace)
    try question.checkSpelling(against: snapshot.statuses)
    var (code, failures) = (ExitCode.done, [Failure]())
    for status in snapshot.statuses {
      // `is left offline` is a fair question, but only a broker that we reached can answer it.
      if let failure = snapshot.failures[status.name] { failures.append(failure) }
      let past = snapshot.house.past(of: status.name)
      for condition in question.conditions[status.name] ?? [] {
        switch condition.truth(of: status, past: past, trustsReads: true, at: .now) {
        case .cannotTell(let reason), .mistyped(let reason):
          failures.append(Failure(.noState, reason))
        case .no: code = .no
        case .yes: break
        }
      }
    }
    if let failure = failures.max(by: { $0.code < $1.code }) { throw failure }
    return code
  }
}
