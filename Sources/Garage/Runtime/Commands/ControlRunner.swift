import GarageCore

/// Runs the control machine for one command to a switch, slider or button.
final class ControlRunner: Runner {
  private let needs: Reader.Needs
  private var machine: ControlMachine

  init(_ command: ControlCommand, _ request: CommandRequest, for dispatcher: CommandDispatcher) {
    needs = Reader.Needs(command == .toggle ? .firstReport : .briefWait)
    machine = ControlMachine(command, for: request.device)
    super.init(request, for: dispatcher)
  }

  override func start() {
    preparation = dispatcher.reader.read([device], needs, deadline: deadline, done: decide)
  }

  override func interrupt() {
    super.interrupt()
    scheduler.soon { [self] in finish(machine.giveUp()) }
  }

  private func decide() {
    guard let status = statusAfterRead() else { return }
    switch machine.decide(from: status.state) {
    case .finish(let outcome): finish(outcome)
    case .send(let publication):
      request.options.isDryRun ? finish(.wouldSend(publication)) : send(publication)
    }
  }

  private func send(_ publication: Publication) {
    deadline = scheduler.uptime + request.options.timeout
    timer = scheduler.at(deadline) { [self] in finish(machine.giveUp()) }
    subscription = monitor.events.subscribe { [self] event, _ in
      guard case .state(let report) = event, report.status.name == device.name,
        let outcome = machine.observe(report.status.state)
      else { return }
      finish(outcome)
    }
    monitor.send(publication) { [self] delivery in
      let outcome = machine.commandEnded(delivery) ?? (request.options.waits ? nil : .sent)
      if let outcome { finish(outcome) }
    }
  }
}
