import GarageCore
import Platform
import TextKit

/// Runs the control machine for one order to a switch, slider or button.
package final class ControlRunner: Runner {
  package let device: Device
  /// Off for a caller that logs only the last of many quick orders.
  package var isLogged: Bool = true
  private let order: ControlOrder
  private let monitor: Monitor
  private let manner: Manner
  private var machine: ControlMachine
  private var deadline: Seconds
  private var done: ((OrderResult) -> Void)?
  private var read: Read?
  private var subscription: Subscription?
  private var timer: EventLoop.Registration?

  package init(_ order: ControlOrder, for device: Device, on monitor: Monitor, _ manner: Manner) {
    self.order = order
    self.device = device
    self.monitor = monitor
    self.manner = manner
    machine = ControlMachine(order, for: device)
    deadline = Clock.uptime + manner.timeout
  }

  package var progress: (text: String, end: Seconds)? {
    done == nil ? nil : ("waiting for \(device.name)", deadline)
  }

  package func start(done: @escaping (OrderResult) -> Void) {
    self.done = done
    let needs = Read.Needs(
      patience: order == .toggle ? .firstReport : .lateBroker, indicators: true)
    read = Read([device], from: monitor, needs: needs, deadline: deadline) { [self] in decide() }
  }

  package func interrupt() {
    read?.cancel()
    monitor.context.loop.soon { [self] in finish(machine.giveUp()) }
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
    switch machine.decide(from: status.condition) {
    case .finish(let outcome): finish(outcome)
    case .send(let command): manner.isDryRun ? finish(.wouldSend(command)) : send(command)
    }
  }

  private func send(_ command: Publication) {
    deadline = Clock.uptime + manner.timeout
    timer = monitor.context.loop.at(deadline) { [self] in finish(machine.giveUp()) }
    subscription = monitor.events.listen { [self] event in
      guard case .state(let report) = event, report.status.name == device.name,
        let outcome = machine.observe(report.status.condition)
      else { return }
      finish(outcome)
    }
    monitor.send(command) { [self] delivery in
      let outcome = machine.commandEnded(delivery) ?? (manner.waits ? nil : .sent)
      if let outcome { finish(outcome) }
    }
  }

  private func finish(_ outcome: ControlOutcome, code: ExitCode? = nil) {
    guard let done else { return }
    self.done = nil
    timer?.cancel()
    subscription?.cancel()
    let result = OrderResult(
      code: code ?? outcome.code, message: outcome.message(for: device))
    if isLogged, !manner.isDryRun { log(result) }
    done(result)
  }

  package func log(_ result: OrderResult) {
    monitor.context.log.add(result.logLine(for: order.label(for: device.name)), isRoutine: true)
  }
}
