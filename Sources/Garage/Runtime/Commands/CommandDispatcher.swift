import GarageCore
import SystemKit
import TextKit

/// The one way to command a device, for verbs, keys and scenes. What becomes of each command is
/// posted as events.
package final class CommandDispatcher {
  package let userCheck: UserCheckGate
  /// Why this process may only stop doors.
  package var doorBan: String?
  let monitor: Monitor
  let reader: Reader
  let workspace: Workspace
  private var runners: [Runner] = []
  private var superseded: Set<ObjectIdentifier> = []
  private var drained: (() -> Void)?
  /// Whether the process is ending, so that no command may start.
  private(set) var isDraining = false

  init(_ monitor: Monitor, _ reader: Reader, in workspace: Workspace) {
    self.monitor = monitor
    self.reader = reader
    self.workspace = workspace
    userCheck = UserCheckGate(events: monitor.events, in: workspace)
  }

  /// The commands under way, without the steps of scenes.
  package var progress: [(request: CommandRequest, progress: CommandProgress)] {
    runners.filter { $0.request.initiator != .scene }.map { ($0.request, $0.progress) }
  }

  func progress(ofStep name: String) -> CommandProgress? {
    runners.first { $0.request.initiator == .scene && $0.device.name == name }?.progress
  }

  /// Starts the commands side by side, or none if one can never be carried out. `done` runs once
  /// for each, and never before this returns. Cancelling interrupts them.
  @discardableResult
  package func submit(
    _ requests: [CommandRequest], done: @escaping (CommandResult) -> Void = { _ in }
  )
    throws(Failure) -> Cancellable
  {
    // This comes first, since a press will not wait for the checks, and one of them may fail.
    let calledOff = requests.map { callOff(for: $0).warning }
    let new: [Runner]
    do { new = try zip(requests, calledOff).map(makeRunner) } catch {
      for request in requests { callOffElsewhere(for: request) { _ in } }
      throw error
    }
    for runner in new {
      supersede(by: runner.request)
      runners.append(runner)
      monitor.events.post([.command(runner.request, .started)])
      runner.done = { [self] in end(runner, with: $0, done: done) }
      runner.startIfAllowed()
    }
    return Cancellable { for runner in new { runner.interrupt() } }
  }

  /// Calls off what the request countermands: this machine's warned closes, and this process's
  /// commands that have not pressed yet. Returns which there were.
  func callOff(for request: CommandRequest) -> (warning: Bool, command: Bool) {
    guard case .door(let command) = request.command, !request.options.isDryRun else {
      return (false, false)
    }
    let hadWarning = workspace.callOffClose(of: request.device, for: command)
    let earlier = runners.filter {
      ($0 as? DoorRunner)?.yields(to: command) == true
        && workspace.ledgers.isSameDoor($0.device, request.device)
    }
    // A close that finds its warning gone ends by itself, and says why.
    for runner in earlier where !(hadWarning && runner.progress.isWarning) { runner.interrupt() }
    return (hadWarning, !earlier.isEmpty)
  }

  /// Calls off the warned closes of other machines, if the request does that. `done` gets whether
  /// there was one, or nil if that cannot be told.
  package func callOffElsewhere(for request: CommandRequest, done: @escaping (Bool?) -> Void) {
    guard case .door(let command) = request.command, command.callsOffClosing,
      !request.options.isDryRun
    else { return done(false) }
    monitor.leases.callOffWarnings(of: request.device, done: done)
  }

  /// Sends nothing more for the commands to one device, or for all. A scene ends with its step.
  package func interrupt(_ name: String? = nil) {
    for runner in runners where name.map(runner.concerns) ?? true { runner.interrupt() }
  }

  /// Interrupts every command, and waits until each has cleaned up.
  func drain(done: @escaping () -> Void) {
    isDraining = true
    guard !runners.isEmpty else { return done() }
    drained = done
    interrupt()
  }

  private func makeRunner(for request: CommandRequest, hasCalledOff: Bool) throws(Failure) -> Runner
  {
    for device in request.device.scene?.devices ?? [request.device] {
      guard let door = device.pressedDoor else { continue }
      throw Failure(
        .usage,
        "\(device.name) can pulse the relay of the door \(door), past every door rule;"
          + " use open, close or trigger for the door")
    }
    return switch request.command {
    case .door(let command): try DoorRunner(command, request, hasCalledOff: hasCalledOff, for: self)
    case .control(let command): ControlRunner(command, request, for: self)
    case .agent(let command): try AgentRunner(command, request, for: self)
    case .scene: SceneRunner(request, for: self)
    }
  }

  /// Of the values that keys give a switch or slider, only the latest is worth waiting for.
  private func supersede(by request: CommandRequest) {
    guard case .control(let command) = request.command, command != .press,
      request.initiator == .dashboard
    else { return }
    for runner in runners
    where runner.request.initiator == .dashboard && runner.device.name == request.device.name {
      superseded.insert(ObjectIdentifier(runner))
      runner.interrupt()
    }
  }

  private func end(_ runner: Runner, with result: CommandResult, done: (CommandResult) -> Void) {
    runners.removeAll { $0 === runner }
    let isSuperseded = superseded.remove(ObjectIdentifier(runner)) != nil
    monitor.events.post([.command(runner.request, isSuperseded ? .superseded : .ended(result))])
    done(result)
    // The outcome may still be in the queue, and the observers must have it before they stop.
    if runners.isEmpty, let drained = drained.take() { workspace.system.scheduler.soon(drained) }
  }
}

extension Workspace {
  /// Calls off a close that is giving its warning, if `command` does that. Returns whether there
  /// was one.
  @discardableResult
  package func callOffClose(of device: Device, for command: DoorCommand) -> Bool {
    command.callsOffClosing && ledgers.callOffWarnings(of: device)
  }
}
