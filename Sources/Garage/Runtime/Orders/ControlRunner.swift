import GarageCore
import Platform
import TextKit

/// Runs the control machine for one order to a switch, slider or button.
package final class ControlRunner: Runner {
  package let device: Device
  /// Off for a caller that logs only the last of many quick orders.
  package var isLogged: Bool = true
  private let command: ControlCommand
  private let monitor: Monitor
  private let options: CommandOptions
  private var machine: ControlMachine
  private var deadline: Seconds
  private var done: ((CommandResult) -> Void)?
  private var read: Read?
  private var subscription: Subscription?
  private var timer: EventLoop.Registration?

  package init(
    _ command: ControlCommand, for device: Device, on monitor: Monitor, _ options: CommandOptions
  ) {
    self.command = command
    self.device = device
    self.monitor = monitor
    self.options = options
    machine = ControlMachine(command, for: device)
    deadline = Clock.uptime + options.timeout
  }

  package var progress: (text: String, end: Seconds)? {
    done == nil ? nil : ("waiting for \(device.name)", deadline)
  }

  package func start(done: @escaping (CommandResult) -> Void) {
    self.done = done
    let needs = Read.Needs(
      expectation: command == .toggle ? .firstReport : .lateBroker, indicators: true)
    read = Read([device], from: monitor, needs: needs, deadline: deadline) { [self] in decide() }
  }

  package func interrupt() {
    read?.cancel()
    monitor.workspace.loop.soon { [self] in finish(machine.giveUp()) }
  }

  private func decide() {
    read = nil
    if let failure = monitor.failure(of: device) {
      return finish(.notSent(failure.message), code: failure.code)
    }
    guard let status = monitor.house.status(of: device.name), status.device == device else {
      return finish(.cancelled)
    }
    // A read ends by its deadline, so only a program that was suspended is this late.
    guard Clock.uptime < deadline + 1 else { return finish(.notSent("the time ran out")) }
    switch machine.decide(from: status.state) {
    case .finish(let outcome): finish(outcome)
    case .send(let publication):
      options.isDryRun ? finish(.wouldSend(publication)) : send(publication)
    }
  }

  private func send(_ publication: Publication) {
    deadline = Clock.uptime + options.timeout
    timer = monitor.workspace.loop.at(deadline) { [self] in finish(machine.giveUp()) }
    subscription = monitor.events.listen { [self] event in
      guard case .state(let report) = event, report.status.name == device.name,
        let outcome = machine.observe(report.status.state)
      else { return }
      finish(outcome)
    }
    monitor.send(publication) { [self] delivery in
      let outcome = machine.commandEnded(delivery) ?? (options.waits ? nil : .sent)
      if let outcome { finish(outcome) }
    }
  }

  private func finish(_ outcome: ControlOutcome, code: ExitCode? = nil) {
    guard let done else { return }
    self.done = nil
    timer?.cancel()
    subscription?.cancel()
    let result = CommandResult(
      code: code ?? outcome.code, message: outcome.message(for: device))
    if isLogged, !options.isDryRun { log(result) }
    done(result)
  }

  package func log(_ result: CommandResult) {
    monitor.workspace.log.add(result.logLine(for: command.label(for: device.name)), isRoutine: true)
  }
}
