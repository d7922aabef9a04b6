import GarageCore
import SystemKit
import TextKit

/// Runs the door machine for one command against the link and the ledger. It is the only way to
/// move a door.
final class DoorRunner: Runner {
  /// How often a waiting command looks whether another process has taken the door over.
  private static let ledgerPollInterval: Seconds = 0.1

  private let postscript: String
  private var machine: DoorMachine
  private var userCheck: CommandProgress?
  private var isStepPending = false
  /// What ends the warnings that we have given.
  private var warningEnds: [Publication] = []
  /// Numbers the round trips, so that the answer to an abandoned one is ignored.
  private var roundTripCount = 0
  /// Stands in for the saved ledger once that is out of reach.
  private var ledgerInMemory: DoorLedger?

  private var workspace: Workspace { dispatcher.workspace }
  /// Once a relay has given its pulse, only the door's state matters.
  private var neededLinks: Set<LinkID> {
    machine.hasSent
      ? device.sensingLinks : device.links.union(conditionDevices.flatMap(\.sensingLinks))
  }
  /// The devices that its conditions are about, while those still matter.
  private var conditionDevices: [Device] {
    machine.hasSent ? [] : request.options.conditions.map(\.device)
  }

  /// Fails if the device can never take the command.
  init(
    _ command: DoorCommand, _ request: CommandRequest, hasCalledOff: Bool,
    for dispatcher: CommandDispatcher
  ) throws(Failure) {
    let (workspace, now) = (dispatcher.workspace, dispatcher.workspace.system.scheduler.now)
    var command = command
    (command.waits, command.isDryRun) = (request.options.waits, request.options.isDryRun)
    let postscript = hasCalledOff ? ". The close that was giving its warning is called off" : ""
    do {
      machine = try DoorMachine(
        command, for: request.device, id: workspace.system.crypto.randomID(),
        deadline: now.uptime + request.options.timeout, now: now)
    } catch {
      throw Failure(error.code, error.message + postscript)
    }
    self.postscript = postscript
    machine.lease = dispatcher.monitor.leases.machine(for: request.device, id: machine.id)
    super.init(request, for: dispatcher)
  }

  override var progress: CommandProgress {
    if let userCheck { return userCheck }
    let name = device.name
    if let end = machine.travelEnd {
      return CommandProgress(text: "\(name) is \(status?.state.text ?? "")", end: end)
    }
    switch machine.pause(at: scheduler.now) {
    case (.warning, let end)?:
      return CommandProgress(
        text: "warning that \(name) is about to close", end: end, isWarning: true)
    case (.settling, let end)?: return CommandProgress(text: "letting \(name) settle", end: end)
    case (.pressGap, let end)?:
      return CommandProgress(text: "waiting to press \(name) again", end: end)
    case nil:
      let pending = monitor.connections(of: device).first { $0.state == .connecting }
      let text = pending.map { "connecting to \(workspace.config.name(of: $0.link))" }
      return CommandProgress(text: text ?? "waiting for the state of \(name)", end: deadline)
    }
  }

  override func start() {
    guard let check = workspace.config.login, check.guards(machine.command) else {
      return readState()
    }
    let asked = scheduler.uptime
    userCheck = CommandProgress(text: check.prompt, end: asked + check.timeout)
    preparation = dispatcher.userCheck.ask(check) { [self] refusal in
      userCheck = nil
      if let refusal { return finish(.refused(.guarded(refusal))) }
      let spent = scheduler.uptime - asked
      deadline += spent
      machine.extendDeadline(by: spent)
      readState()
    }
  }

  override func interrupt() {
    super.interrupt()
    machine.interrupt()
    stepSoon()
  }

  /// A directional `stop` goes out without waiting for any state. Only if it would send nothing is
  /// the state read again, `inFull`.
  private func readState(inFull: Bool = false) {
    let (command, isDirectional) = (machine.command, device.door?.isDirectional == true)
    // These go ahead without a state, so they must not spend all their time waiting for one.
    let isBlind = command.verb == .trigger || (command.verb == .stop && isDirectional)
    // The retained state may be the very one that the reply corrects, and a press is at stake.
    let replyTime =
      isBlind ? 1 : isDirectional ? min(3, (deadline - scheduler.uptime) * 0.6) : .infinity
    let needs = Reader.Needs(
      isBlind ? (command.verb == .stop && !inFull ? .none : .fresherReply) : .firstReport,
      isCautious: command.verb != .stop, replyTime: replyTime)
    // A process that connected long ago has only an old answer.
    if command.verb.target != nil, !isDirectional, !device.isReplyStored {
      monitor.ask(device.name)
    }
    let spare = isBlind || command.isForced ? min(1, (deadline - scheduler.uptime) / 2) : 0
    preparation = dispatcher.reader.read([device], needs, deadline: deadline - spare) { [self] in
      if let failure = monitor.failure(of: device) {
        return finish(.unreachable(failure.message), code: failure.code)
      }
      needs.expectation == .none && findsDoorAtRest ? readState(inFull: true) : begin()
    }
  }

  private var findsDoorAtRest: Bool {
    guard let status, let door = device.door else { return false }
    let end = try? workspace.ledgers.read(device).movementEnd(at: scheduler.now)
    return door.needsNoStop(status.observation) && end == nil
  }

  private func begin() {
    observe(status)
    let connections = ([device] + conditionDevices).flatMap(monitor.connections(of:))
    let answers = connections.compactMap(\.caughtUp)
    if answers.count == connections.count, let answered = answers.min() {
      machine.linksCaughtUp(asked: connections.map(\.started).min() ?? 0, answered: answered)
    }
    subscription = monitor.events.subscribe { [self] event, now in
      if event.status != nil { checkConditions() }
      switch event {
      case .state(let report) where report.status.name == device.name: observe(report.status)
      case .stuck(let status) where status.name == device.name: observe(status)
      case .leaseChanged(let key) where key == monitor.leases.key(of: device): break
      // A link that we ended ourselves has no later retry.
      case .connection(.broker, .down(_, let retry?))
      where retry > now.uptime && machine.lease?.wasHungUpOn(at: now) == true:
        return goOnWithoutLease()
      case .connection(let link, .down(let reason, _)) where neededLinks.contains(link):
        machine.linkLost(reason)
      case .connection(let link, .up) where neededLinks.contains(link): machine.linkCameBack()
      default: return
      }
      stepSoon()
    }
    step()
  }

  /// Nothing was sent, so the command starts over on a new connection, within the same deadline.
  private func goOnWithoutLease() {
    if let outcome = machine.lease?.giveUpAfterHangUp() { return finish(outcome) }
    stopListening()
    monitor.leases.noteHangUp()
    performLeaseActions()
    machine.linkCameBack()
    if monitor[.broker]?.failure != nil { monitor.reconnect(.broker, deadline: machine.deadline) }
    deadline = machine.deadline
    readState()
  }

  private func performLeaseActions() {
    monitor.leases.perform(machine.lease?.takeActions() ?? [], for: device)
  }

  private func observe(_ status: DeviceStatus?) {
    machine.observe(status.map(monitor.observation) ?? DoorObservation(.unknown), at: scheduler.now)
  }

  private func checkConditions() {
    if !machine.hasSent, monitor.failure(of: device) == nil, let veto {
      machine.prevent(.vetoed(veto))
    }
  }

  /// Lets the whole burst of messages in first: the last of them may be the one that matters.
  private func stepSoon() {
    guard !isStepPending else { return }
    isStepPending = true
    scheduler.soon { [self] in
      isStepPending = false
      step()
    }
  }

  private func step() {
    // While the state is read again, only an interruption is of interest.
    guard done != nil, preparation?.isActive != true else { return }
    timer = nil
    monitor.advance()
    if status == nil { machine.interrupt() }
    checkConditions()
    if let lease = monitor.leases.lease(of: device) { machine.lease?.door = lease }
    let (wasPending, stamp) = (machine.isDeliveryPending, workspace.ledgers.stamp(of: device))
    let action = nextAction()
    // Nothing may come between the last check and the press.
    if case .send = action {} else { performLeaseActions() }
    switch action {
    case .wait(let time): return wait(until: time, stamp: stamp)
    case .roundTrip:
      roundTripCount += 1
      monitor.check(
        ([device] + conditionDevices).map(\.name), on: neededLinks,
        timeout: DoorMachine.roundTripLimit
      ) {
        [self, roundTripCount] answered in
        guard roundTripCount == self.roundTripCount else { return }
        machine.roundTripEnded(at: answered)
        stepSoon()
      }
    case .warn(let signals):
      warningEnds = device.door?.closeWarnings.compactMap(\.end) ?? []
      for signal in signals {
        monitor.send(signal) { [self] delivery in
          if delivery == .delivered { return machine.warningDelivered(at: scheduler.now) }
          machine.linkLost("the warning could not be given")
        }
      }
      monitor.events.post([.command(request, .warned)])
    case .send(let publication):
      monitor.sendUnchecked(publication) { [self] delivery in
        machine.commandEnded(delivery)
        stepSoon()
      }
      guard machine.isDeliveryPending else { break }
      machine.commandWritten()
      performLeaseActions()
      monitor.events.post([.command(request, .pressed(publication))])
    case .finish(let outcome):
      if wasPending, let link = device.commandTopic?.link {
        // We have given up, so the kernel must too.
        let reason = "\(workspace.config.name(of: link)) did not acknowledge a command"
        monitor.drop(link, because: reason)
      }
      return finish(outcome)
    case .claim: break
    }
    stepSoon()
  }

  /// While a door travels, only a change of its ledger is worth a step.
  private func wait(until time: Seconds, stamp: [UInt8]?) {
    timer = scheduler.at(min(time, scheduler.uptime + Self.ledgerPollInterval)) { [self] in
      let isIdle = machine.travelEnd != nil && scheduler.uptime < time
      isIdle && workspace.ledgers.stamp(of: device) == stamp
        ? wait(until: time, stamp: stamp) : stepSoon()
    }
  }

  private func nextAction() -> DoorMachine.Action {
    var next = machine
    func advance(_ ledger: inout DoorLedger) -> DoorMachine.Action {
      next = machine
      return next.advance(ledger: &ledger, at: scheduler.now)
    }
    let action: DoorMachine.Action
    if var ledger = ledgerInMemory {
      action = advance(&ledger)
      ledgerInMemory = ledger
    } else {
      do { action = try workspace.ledgers.update(device, advance) } catch {
        let cause = error.wouldBlock ? "a stopped garagectl holds its lock" : Paths.explain(error)
        machine.ledgerFault = "cannot use its ledger in \(workspace.paths.doors.escaped): \(cause)"
        ledgerInMemory = (try? workspace.ledgers.read(device)) ?? DoorLedger()
        return nextAction()
      }
    }
    machine = next
    return action == .claim ? machine.ledgerSaved(at: scheduler.now) : action
  }

  private func finish(_ outcome: DoorOutcome, code: ExitCode? = nil) {
    var message = outcome.message(
      for: device, verb: machine.command.verb, status: status)
    if outcome.code == .unconfirmed, !machine.hasSent {
      message += " (this run sent nothing, and followed an earlier command)"
    }
    var result = CommandResult(code ?? outcome.code, message + postscript)
    (result.outcome, result.hasPressed) = (outcome, machine.hasSent)
    guard let done = done.take() else { return }
    stopListening()
    machine.lease?.withdraw()
    performLeaseActions()
    guard machine.endsWarning, !warningEnds.isEmpty else { return done(result) }
    var left = warningEnds.count
    for end in warningEnds {
      monitor.send(end) { _ in
        left -= 1
        if left == 0 { done(result) }
      }
    }
  }
}
