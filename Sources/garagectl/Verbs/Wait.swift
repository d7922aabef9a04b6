import CommandKit
import GarageCore
import TextKit

enum Wait: Verb {
  private static let timeout = Option(
    "timeout", value: "D", help: "Give up after this long, and exit 1; for ever if left out")

  static let command = Command(
    "wait", summary: "Wait until a state holds",
    discussion:
      "Exits 4 if the first connection fails. After that it reconnects and keeps waiting.",
    operands: StateQuestion.operands, options: [timeout],
    examples: [Example("garagectl wait left closed --timeout 2m", "Wait up to two minutes")])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    let workspace = try context.workspace()
    let question = try StateQuestion(context, config: workspace.config)
    let (device, limit) = (question.device, try context.givenTimeout())
    let session = context.session(workspace)
    let runtime = session.runtime([device], for: .wait)
    var state: String { runtime.monitor.house.statuses[0].state.text.escaped }
    let end = limit.map { context.start + $0 }
    runtime.add(
      Countdown(for: context) { ("\(device.name) is \(state), waiting for \(question.state)", end) }
    )
    defer { session.shutDown(runtime) }
    let outcome = context.loop.wait {
      runtime.wait(until: question.isAnswered, deadline: end, done: $0)
    }
    if try outcome.get() { return .done }
    let waited = (limit ?? 0).durationText
    throw Failure(.no, "\(device.name) is \(state), not \(question.state.escaped), after \(waited)")
  }
}
