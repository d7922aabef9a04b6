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
      Example("garagectl is freezer --above -12", "Is it too warm?"),
      Example("garagectl is --all closed", "Are all the doors closed?"),
    ])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    let workspace = try context.workspace()
    let duration = try context.duration(heldFor)
    let question = try StateQuestion(context, limitFor: duration, in: workspace)
    let needsPast = question.conditions.values.joined().contains { $0.duration != nil }
    let snapshot = try context.snapshot(of: question.devices, withPast: needsPast, in: workspace)
    try question.checkSpelling(against: snapshot.statuses)
    var (code, failures) = (ExitCode.done, [Failure]())
    for status in snapshot.statuses {
      for condition in question.conditions[status.name] ?? [] {
        do {
          let isSo = try answer(
            condition, of: status, heldFor: needsPast ? nil : duration, in: snapshot)
          if !isSo { code = .no }
        } catch {
          failures.append(error)
        }
      }
    }
    if let failure = failures.max(by: { $0.code < $1.code }) { throw failure }
    return code
  }

  private static func answer(
    _ condition: Condition, of status: DeviceStatus, heldFor duration: Seconds?,
    in snapshot: Snapshot
  ) throws(Failure) -> Bool {
    // `is left offline` is a fair question, but only a broker that we reached can answer it.
    if let failure = snapshot.failures[status.name] { throw failure }
    switch snapshot.house.truth(of: condition, at: .now) {
    case .cannotTell(let reason), .mistyped(let reason): throw Failure(.noState, reason)
    case .no: return false
    case .yes: break
    }
    guard let duration else { return true }
    guard condition.word?.isTrouble != true, let hasHeld = status.hasHeld(for: duration, at: .now)
    else {
      throw Failure(
        .noState,
        "cannot tell how long \(status.name) has been \(condition.claim.escaped), as nobody"
          + " was looking; keep `garagectl watch` running, or ask at least every 15 minutes")
    }
    return hasHeld
  }
}
