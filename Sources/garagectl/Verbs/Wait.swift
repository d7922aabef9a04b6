import CommandKit
import GarageCore
import GarageRuntime
import Platform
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
    let (device, loop) = (question.device, context.loop)
    let limit = context.has(timeout) ? try context.timeout(for: []) : nil
    let monitor = Monitor([device], workspace: workspace, reconnects: .onceUp, onlyReads: true)
    var state: String { monitor.house.statuses[0].state.text.escaped }
    let countdown = Countdown(on: loop, isWanted: workspace.trace == nil) {
      (
        "\(device.name) is \(state), waiting for \(question.state)",
        limit.map { context.start + $0 }
      )
    }
    defer {
      countdown.finish()
      monitor.stop()
    }
    monitor.showWarnings(clearing: countdown)
    let firstDeadline = context.start + (limit ?? Read.defaultTimeout(for: []))
    monitor.start(deadline: firstDeadline)
    loop.wait { done in
      Read([device], from: monitor, needs: .init(expectation: .lateBroker), deadline: firstDeadline)
      {
        done(())
      }
    }
    if let failure = monitor.failure(of: device), !monitor.willRetry(device) { throw failure }

    var isOver = question.isAnswered(by: monitor.house.statuses[0])
    var isLate = false
    monitor.events.listen { event in
      if case .state(let report) = event, question.isAnswered(by: report.status) { isOver = true }
    }
    if let limit { loop.at(context.start + limit) { isLate = true } }
    loop.run { isOver || isLate }
    if isOver { return .done }
    let waited = (limit ?? 0).durationText
    throw Failure(.no, "\(device.name) is \(state), not \(question.state.escaped), after \(waited)")
  }
}

extension Monitor {
  fileprivate func willRetry(_ device: Device) -> Bool {
    links(of: device).allSatisfy { if case .down(_, nil) = state(of: $0) { false } else { true } }
  }
}
