import GarageCore
import GarageLinks
import ImpAgent
import SystemKit
import TextKit

/// Sends one command to an agent whose device is online, and for a control waits until it shows.
final class AgentRunner: Runner {
  private static let checkInterval: Seconds = 1

  private let instruction: AgentApp.Instruction
  private let publication: Publication
  private var hasSent = false
  private var isInterrupted = false

  /// Fails if the device's app has no such command, or it needs a yes that was not given.
  init(_ command: AgentCommand, _ request: CommandRequest, for dispatcher: CommandDispatcher)
    throws(Failure)
  {
    let name = request.device.name
    guard let agent = request.device.agent else { throw Failure(.usage, "\(name) is not an agent") }
    instruction = try dispatcher.workspace.file.apps.instruction(for: command, to: agent)
    guard !instruction.wipesSettings || command.mayWipe || request.options.isDryRun else {
      throw Failure(
        .refused,
        "\(instruction.name) wipes the settings of \(name), so nothing was sent; run it on a terminal, which asks first"
      )
    }
    publication = Publication(
      instruction.command.body.compact, to: agent.topic(instruction.command.path))
    super.init(request, for: dispatcher)
  }

  override func start() {
    // A link that is already up may hold a status as old as its poll interval.
    let isStale = monitor[publication.topic.link]?.state == .up
    preparation = dispatcher.reader.read([device], deadline: deadline) { [self] in
      guard isStale, monitor.failure(of: device) == nil else { return decide() }
      timer = scheduler.at(deadline, giveUp)
      monitor.roundTrip(device.links, timeout: nil) { _ in self.decide() }
    }
  }

  override func interrupt() {
    super.interrupt()
    isInterrupted = true
    scheduler.soon { [self] in hasSent ? giveUp() : finish(.cancelled) }
  }

  private func decide() {
    guard !isInterrupted, let status = statusAfterRead() else { return }
    guard status.state.value != nil else { return finish(.noState(status.state)) }
    guard !request.options.isDryRun else { return finish(.wouldSend(publication)) }
    (hasSent, deadline) = (true, scheduler.uptime + request.options.timeout)
    timer = scheduler.at(deadline, giveUp)
    monitor.send(publication) { [self] delivery in
      switch delivery {
      case .notSent(let reason): finish(.notSent(reason))
      case .uncertain: finish(.undelivered)
      case .delivered where request.options.waits && instruction.confirmation != nil: check()
      case .delivered:
        finish(CommandResult(.done, "the agent of \(device.name) accepted \(instruction.name)"))
      }
    }
  }

  private func check() {
    guard done != nil, let wanted = instruction.confirmation else { return }
    monitor.roundTrip(device.links, timeout: nil) { [self] _ in
      guard status?.controls[instruction.name] == wanted else {
        scheduler.after(Self.checkInterval, check)
        return
      }
      finish(CommandResult(.done, "\(device.name): \(instruction.name) is \(wanted)"))
    }
  }

  private func giveUp() {
    guard hasSent else {
      return finish(.notSent(monitor.failure(of: device)?.message ?? "the time ran out"))
    }
    guard let wanted = instruction.confirmation else { return finish(.undelivered) }
    let actual = status?.controls[instruction.name] ?? "not known"
    let message = "\(device.name) did not confirm \(wanted); its \(instruction.name) is \(actual)"
    finish(CommandResult(.unconfirmed, message))
  }
}
