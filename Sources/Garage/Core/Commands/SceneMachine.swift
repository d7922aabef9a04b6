import TextKit

/// Walks through a scene. A step that fails does not keep the others from running: a lamp with a
/// flat battery is no reason to leave a door open.
package struct SceneMachine: Sendable {
  package enum Action: Equatable, Sendable {
    /// Run this step, then call `stepEnded`.
    case run(Scene.Step)
    case finish(ExitCode, message: String)
  }

  /// What a step may overrun its own limits by, on a busy machine.
  private static let slack: Seconds = 5

  private let name: String
  private let steps: [Scene.Step]
  private let timeout: Seconds
  private let login: UserCheck?
  private var codes: [ExitCode] = []
  /// The uptime after which the next step would come as a surprise.
  private var due: Seconds
  private var isInterrupted = false

  /// `timeout` is what each step gets to learn a state, and again to be confirmed.
  package init(
    _ scene: Scene, named name: String, timeout: Seconds, login: UserCheck? = nil, at now: Instant
  ) {
    self.login = login
    self.name = name
    self.timeout = timeout
    steps = scene.steps
    due = now.uptime + Self.slack
  }

  /// The place of the step that is running, from 0.
  package var position: Int { codes.count }

  package mutating func stepEnded(_ code: ExitCode) { codes.append(code) }

  package mutating func interrupt() { isInterrupted = true }

  package mutating func next(at now: Instant) -> Action {
    guard position < steps.count else { return finish(because: nil) }
    if isInterrupted { return finish(because: "it was cancelled") }
    // After Ctrl-Z or a laptop's sleep, nobody expects the next door to move.
    if now.uptime > due { return finish(because: "the program was held up for too long") }
    let step = steps[position]
    let wait = step.device.door.map {
      // It may have to settle before the command, as well as after.
      $0.travelTime + 2 * $0.settleTime + ($0.warningTime ?? 0) + (login?.timeout ?? 0)
    }
    due = now.uptime + timeout + (wait ?? timeout) + Self.slack
    return .run(step)
  }

  private func finish(because reason: String?) -> Action {
    let done = codes.count { $0 == .done }
    let tally = "\(name): \(done) of \(steps.count.counting("step")) done"
    let code = (codes + [reason == nil ? .done : .refused]).max() ?? .done
    let rest = reason.map { "; \(steps.count - position) left out, as \($0)" }
    return .finish(code, message: tally + (rest ?? ""))
  }
}
