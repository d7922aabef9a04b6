import GarageCore
import GarageDashboard
import GarageRuntime
import Platform
import TextKit

/// Runs the dashboard's orders on the watcher's links, with the runners that the commands use.
final class OrderDesk {
  enum News {
    case progress(Device, Activity)
    /// One step of a scene has ended.
    case step(CommandResult)
    /// `isLast`: no later order to the device is under way.
    case ended(Device, CommandResult, isLast: Bool)
  }

  /// The links are up and the states known, so nothing should take long.
  private static let options = CommandOptions(timeout: 5)
  /// A slider's move is logged once it has rested this long, so that its way there is not.
  private static let slideRest: Seconds = 2

  private let monitor: Monitor
  private let tell: (News) -> Void
  private var runners: [any Runner] = []
  private var ticker: EventLoop.Registration?
  private var unlogged: [String: (timer: EventLoop.Registration, write: () -> Void)] = [:]

  init(on monitor: Monitor, tell: @escaping (News) -> Void) {
    self.monitor = monitor
    self.tell = tell
  }

  private var loop: EventLoop { monitor.workspace.loop }

  func move(_ door: Device, _ order: DoorCommand) throws(Failure) {
    let deadline = Clock.uptime + Self.options.timeout
    start(try DoorRunner(order, for: door, on: monitor, deadline: deadline))
  }

  func control(_ device: Device, _ order: ControlCommand) {
    // Only the latest value is worth waiting for.
    if order != .press {
      for case let earlier as ControlRunner in runners where earlier.device.name == device.name {
        earlier.isLogged = false
        earlier.interrupt()
      }
    }
    let runner = ControlRunner(order, for: device, on: monitor, Self.options)
    runner.isLogged = device.kind != .slider
    start(runner)
  }

  func instruct(_ agent: Device, _ order: AgentCommand) throws(Failure) {
    start(try AgentRunner(order, for: agent, on: monitor, Self.options))
  }

  func run(scene: Device) {
    start(SceneRunner(scene, on: monitor, Self.options) { [self] in tell(.step($0)) })
  }

  func cancel(_ device: Device) {
    for runner in runners {
      let names = [runner.device.name, (runner as? SceneRunner)?.current?.device.name]
      if names.contains(device.name) { runner.interrupt() }
    }
  }

  /// Ends what is under way, so that its notes and log lines are complete.
  func finish() {
    for runner in runners { runner.interrupt() }
    loop.run { runners.isEmpty }
    for entry in unlogged.values { entry.write() }
  }

  private func start(_ runner: any Runner) {
    runners.append(runner)
    runner.start { [self] result in
      runners.removeAll { $0 === runner }
      let isLast = !runners.contains { $0.device.name == runner.device.name }
      if let slide = runner as? ControlRunner, isLast, slide.device.kind == .slider {
        logLater(result, of: slide)
      }
      tell(.ended(runner.device, result, isLast: isLast))
    }
    tellProgress()
  }

  private func logLater(_ result: CommandResult, of runner: ControlRunner) {
    let name = runner.device.name
    unlogged[name]?.timer.cancel()
    let timer = loop.after(Self.slideRest) { [self] in unlogged.removeValue(forKey: name)?.write() }
    unlogged[name] = (timer, { runner.log(result) })
  }

  private func tellProgress() {
    ticker?.cancel()
    guard !runners.isEmpty else { return }
    ticker = loop.after(0.2) { [self] in tellProgress() }
    for runner in runners {
      if let scene = runner as? SceneRunner {
        tell(.progress(scene.device, .step(scene.position)))
      } else if runner is DoorRunner || runner is AgentRunner {
        let text = (runner as? DoorRunner)?.isWarning == true ? "warning" : "waiting"
        tell(.progress(runner.device, .busy(text, until: runner.progress?.end)))
      }
    }
  }
}
