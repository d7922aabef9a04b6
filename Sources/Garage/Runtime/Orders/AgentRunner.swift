import GarageCore
import ImpAgent
import JSON
import Platform
import TextKit

/// Sends one order to an agent whose device is online, and for a control waits until it shows.
package final class AgentRunner: Runner {
  private static let checkInterval: Seconds = 1

  package let device: Device
  private let instruction: AgentApp.Instruction
  private let publication: Publication
  private let label: String
  private let monitor: Monitor
  private let options: CommandOptions
  private var deadline: Seconds
  private var hasSent = false
  private var done: ((CommandResult) -> Void)?
  private var read: Read?
  private var timer: EventLoop.Registration?

  /// Fails if the device's app has no such order, or it needs a yes that was not given.
  package init(
    _ command: AgentCommand, for device: Device, on monitor: Monitor, _ options: CommandOptions
  )
    throws(Failure)
  {
    guard let agent = device.agent else { throw Failure(.usage, "\(device.name) is not an agent") }
    instruction = try monitor.workspace.file.instruction(for: command, to: agent)
    guard !instruction.wipesSettings || command.mayWipe || options.isDryRun else {
      throw Failure(
        .refused,
        "\(instruction.name) wipes the settings of \(device.name), so nothing was sent; use"
          + " `garagectl \(command.label(for: device.name)) --yes`")
    }
    publication = Publication(
      instruction.order.body.compact, to: agent.topic(instruction.order.path))
    label = command.label(for: device.name)
    self.device = device
    self.monitor = monitor
    self.options = options
    deadline = Clock.uptime + options.timeout
  }

  package var progress: (text: String, end: Seconds)? {
    done == nil ? nil : ("waiting for \(device.name)", deadline)
  }

  package func start(done: @escaping (CommandResult) -> Void) {
    self.done = done
    // A link that is already up may hold a status as old as its poll interval.
    let isStale = monitor.state(of: publication.topic.link) == .up
    read = Read([device], from: monitor, deadline: deadline) { [self] in
      guard isStale, monitor.failure(of: device) == nil else { return decide() }
      timer = monitor.workspace.loop.at(deadline) { [self] in giveUp() }
      monitor.roundTrip(device.links, timeout: nil, done: decide)
    }
  }

  package func interrupt() {
    read?.cancel()
    monitor.workspace.loop.soon { [self] in hasSent ? giveUp() : finish(.cancelled) }
  }

  private var status: DeviceStatus? { monitor.house.status(of: device.name) }

  private func decide() {
    guard done != nil else { return }
    if let failure = monitor.failure(of: device) {
      return finish(.notSent(failure.message), code: failure.code)
    }
    guard let status, status.device == device else { return finish(.cancelled) }
    guard status.state.value != nil else { return finish(.noState(status.state)) }
    // A read ends by its deadline, so only a program that was suspended is this late.
    guard Clock.uptime < deadline + 1 else { return giveUp() }
    guard !options.isDryRun else { return finish(.wouldSend(publication)) }
    (hasSent, deadline) = (true, Clock.uptime + options.timeout)
    timer?.cancel()
    timer = monitor.workspace.loop.at(deadline) { [self] in giveUp() }
    monitor.send(publication) { [self] delivery in
      switch delivery {
      case .notSent(let reason): finish(.notSent(reason))
      case .uncertain: finish(.undelivered)
      case .delivered where options.waits && instruction.confirmation != nil: check()
      case .delivered: finish(.done, "the agent of \(device.name) accepted \(instruction.name)")
      }
    }
  }

  private func check() {
    guard done != nil, let wanted = instruction.confirmation else { return }
    monitor.roundTrip(device.links, timeout: nil) { [self] in
      guard status?.controls[instruction.name] == wanted else {
        monitor.workspace.loop.after(Self.checkInterval, check)
        return
      }
      finish(.done, "\(device.name): \(instruction.name) is \(wanted)")
    }
  }

  private func giveUp() {
    guard hasSent else {
      return finish(.notSent(monitor.failure(of: device)?.message ?? "the time ran out"))
    }
    guard let wanted = instruction.confirmation else { return finish(.undelivered) }
    let actual = status?.controls[instruction.name] ?? "not known"
    finish(
      .unconfirmed, "\(device.name) did not confirm \(wanted); its \(instruction.name) is \(actual)"
    )
  }

  private func finish(_ outcome: ControlOutcome, code: ExitCode? = nil) {
    finish(code ?? outcome.code, outcome.message(for: device))
  }

  private func finish(_ code: ExitCode, _ message: String) {
    guard let done else { return }
    self.done = nil
    timer?.cancel()
    let result = CommandResult(code: code, message: message)
    if !options.isDryRun { monitor.workspace.log.add(result.logLine(for: label), isRoutine: true) }
    done(result)
  }
}
