import CommandKit
import GarageCore
import GarageRuntime
import TextKit

enum Wait: Verb {
  private static let timeout = Option(
    "timeout", value: "D", help: "Give up after this long, and exit 1; for ever if left out")

  static let command = Command(
    "wait", summary: "Wait until a state holds",
    discussion: """
      Exits 4 if the first connection fails. After that it reconnects and keeps waiting. It exits 3 \
      if it ends on a door that is only assumed closed.
      """,
    operands: StateQuestion.operands, options: StateQuestion.options + [timeout],
    examples: [
      Example("garagectl wait left closed --timeout 2m", "Wait up to two minutes"),
      Example("garagectl wait left not open for 5m", "Wait for a condition"),
    ])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    let workspace = try context.workspace()
    let question = try StateQuestion(context, in: workspace)
    let limit = try context.givenTimeout()
    let session = context.session(workspace)
    let runtime = session.runtime(question.devices, for: .wait)
    /// The first device that is still awaited: how it stands, and what is asked of it.
    var awaited: (standing: String, claim: String) {
      let statuses = runtime.monitor.house.statuses
      let status =
        statuses.first { !question.isAnswered(by: $0, in: runtime.monitor.house) } ?? statuses[0]
      return ("\(status.name) is \(status.word.escaped)", question.claim(about: status.name))
    }
    let end = limit.map { context.start + $0 }
    runtime.add(
      Countdown(for: context) { ("\(awaited.standing), waiting for \(awaited.claim)", end) })
    defer { session.shutDown(runtime) }
    let outcome: Result<Bool, Failure> = context.loop.wait { done in
      let checkSpelling = {
        do throws(Failure) {
          try question.checkSpelling(against: runtime.monitor.house.statuses)
        } catch { done(.failure(error)) }
      }
      let ripens = { (status: DeviceStatus) in
        question.ripens(from: status, in: runtime.monitor.house)
      }
      runtime.wait(
        until: { question.isOver(for: $0, in: runtime.monitor.house) },
        ripens: question.isTimed ? ripens : nil, deadline: end, firstLook: checkSpelling, done: done
      )
    }
    let isOver = try outcome.get()
    if let caveat = runtime.monitor.house.statuses.lazy.compactMap(question.caveat).first {
      throw Failure(.noState, caveat)
    }
    if isOver { return .done }
    let waited = (limit ?? 0).durationText
    throw Failure(.no, "\(awaited.standing), not \(awaited.claim), after \(waited)")
  }
}
