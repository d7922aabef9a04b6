import GarageCore
import Platform
import TextKit

/// Runs a scene's steps in turn. Its doors go through the door runner, like anybody's.
package final class SceneRunner: Runner {
  package let device: Device
  private let monitor: Monitor
  private let manner: Manner
  private let report: (OrderResult) -> Void
  private var machine: SceneMachine
  private var done: ((OrderResult) -> Void)?
  /// The runner of the step that is under way.
  package private(set) var current: (any Runner)?

  /// `monitor` must have the scene's devices. `report` gets each step's result.
  package init(
    _ device: Device, on monitor: Monitor, _ manner: Manner,
    report: @escaping (OrderResult) -> Void
  ) {
    self.device = device
    self.monitor = monitor
    self.manner = manner
    self.report = report
    machine = SceneMachine(
      device.scene ?? Scene(), named: device.name, timeout: manner.timeout,
      login: monitor.context.config.login, at: .now)
  }

  package var position: Int { machine.position }
  package var progress: (text: String, end: Seconds)? { current?.progress }

  package func start(done: @escaping (OrderResult) -> Void) {
    self.done = done
    monitor.context.loop.soon { [self] in advance() }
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
        end(OrderResult(code: error.code, message: error.message))
      }
    case .finish(let code, let summary):
      if !manner.isDryRun { monitor.context.log.add("trigger \(summary)") }
      let message = manner.isDryRun ? "\(device.name): nothing was sent" : summary
      done?(OrderResult(code: code, message: message))
      done = nil
    }
  }

  private func end(_ result: OrderResult) {
    machine.stepEnded(result.code)
    report(result)
    advance()
  }

  private func runner(for step: Scene.Step) throws(Failure) -> any Runner {
    switch step.order {
    case .control(let order): return ControlRunner(order, for: step.device, on: monitor, manner)
    case .agent(let order): return try AgentRunner(order, for: step.device, on: monitor, manner)
    case .door(let verb):
      var order = DoorOrder(verb)
      (order.waits, order.isDryRun) = (manner.waits, manner.isDryRun)
      return try DoorRunner(
        order, for: step.device, on: monitor, deadline: Clock.uptime + manner.timeout)
    }
  }
}
