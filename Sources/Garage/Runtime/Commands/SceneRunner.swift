import GarageCore
import SystemKit

/// Submits a scene's steps in turn. The monitor must have their devices.
final class SceneRunner: Runner {
  private var machine: SceneMachine
  private var step: (name: String, command: Cancellable)?

  override init(_ request: CommandRequest, for dispatcher: CommandDispatcher) {
    machine = SceneMachine(
      request.device.scene ?? Scene(), named: request.device.name, timeout: request.options.timeout,
      login: dispatcher.workspace.config.login, at: dispatcher.workspace.system.scheduler.now)
    super.init(request, for: dispatcher)
  }

  override var progress: CommandProgress {
    var progress = step.flatMap { dispatcher.progress(ofStep: $0.name) } ?? super.progress
    progress.step = machine.position
    return progress
  }

  override func concerns(_ name: String) -> Bool { device.name == name || step?.name == name }

  override func start() { scheduler.soon(advance) }

  override func interrupt() {
    machine.interrupt()
    step?.command.cancel()
    guard preparation != nil else { return }
    super.interrupt()
    start()
  }

  private func advance() {
    step = nil
    switch machine.next(at: scheduler.now) {
    case .run(let next):
      // The scene itself changes its own devices.
      var options = request.options
      let own = Set((device.scene?.devices ?? []).map(\.name))
      options.conditions.removeAll { own.contains($0.device.name) }
      let command = CommandRequest(next.command, to: next.device, options, by: .scene)
      do {
        step = (next.device.name, try dispatcher.submit([command], done: stepEnded))
      } catch {
        let result = CommandResult(error.code, error.message)
        monitor.events.post([.command(command, .ended(result))])
        stepEnded(result)
      }
    case .finish(let code, let summary):
      finish(
        CommandResult(code, request.options.isDryRun ? "\(device.name): nothing was sent" : summary)
      )
    }
  }

  private func stepEnded(_ result: CommandResult) {
    machine.stepEnded(result.code)
    advance()
  }
}
