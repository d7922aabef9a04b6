import GarageCore
import Platform
import TextKit

/// Runs a scene's steps in turn. Its doors go through the door runner, like anybody's.
package final class SceneRunner: Runner {
  package let device: Device
  private let monitor: Monitor
  private let options: CommandOptions
  private let report: (CommandResult) -> Void
  private var machine: SceneMachine
  private var done: ((CommandResult) -> Void)?
  /// The runner of the step that is under way.
  package private(set) var current: (any Runner)?

  /// `monitor` must have the scene's devices. `report` gets each step's result.
  package init(
    _ device: Device, on monitor: Monitor, _ options: CommandOptions,
    report: @escaping (CommandResult) -> Void
  ) {
    self.device = device
    self.monitor = monitor
    self.options = options
    self.report = report
    machine = SceneMachine(
      device.scene ?? Scene(), named: device.name, timeout: options.timeout,
      login: monitor.workspace.config.login, at: .now)
  }

  package var position: Int { machine.position }
  package var progress: (text: String, end: Seconds)? { current?.progress }

  package func start(done: @escaping (CommandResult) -> Void) {
    self.done = done
    monitor.workspace.loop.soon { [self] in advance() }
  }

  package func interrupt() {
    machine.interrupt()
    current?.interrupt()
  }

  private func advance() {
    current = nil
    switch machine.next(at: .now) {
    case .run(let step):
      do {
        current = try runner(for: step)
        current?.start(done: end)
      } catch {
        end(CommandResult(code: error.code, message: error.message))
      }
    case .finish(let code, let summary):
      if !options.isDryRun { monitor.workspace.log.add("trigger \(summary)") }
      let message = options.isDryRun ? "\(device.name): nothing was sent" : summary
      done?(CommandResult(code: code, message: message))
      done = nil
    }
  }

  private func end(_ result: CommandResult) {
    machine.stepEnded(result.code)
    report(result)
    advance()
  }

  private func runner(for step: Scene.Step) throws(Failure) -> any Runner {
    switch step.command {
    case .control(let command):
      return ControlRunner(command, for: step.device, on: monitor, options)
    case .agent(let command):
      return try AgentRunner(command, for: step.device, on: monitor, options)
    case .door(let verb):
      var command = DoorCommand(verb)
      (command.waits, command.isDryRun) = (options.waits, options.isDryRun)
      return try DoorRunner(
        command, for: step.device, on: monitor, deadline: Clock.uptime + options.timeout)
    }
  }
}
