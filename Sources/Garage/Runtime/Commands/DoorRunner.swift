import GarageCore
import GarageLease
import SystemKit
import TextKit

/// Runs the door machine for one command against the link and the ledger. It is the only way to
/// move a door.
final class DoorRunner: Runner {
  /// How often a waiting command looks whether another process has taken the door over.
  private static let ledgerPollInterval: Seconds = 0.1

  private static let calledOff = ". The close that was giving its warning is called off"

  /// What has become of the closes that were giving their warning, on any machine.
  private enum CallOff {
    case underWay, none, done, unsure
  }

  private var callOff: CallOff
  private var lease: LeaseMachine?
  private var machine: DoorMachine
  private var userCheck: CommandProgress?
  private var isStepPending = false
  private var aftercare: Aftercare?
  private var listener: WarningListener?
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
    do {
      machine = try DoorMachine(
        command, for: request.device, id: workspace.system.crypto.randomID(),
        deadline: now.uptime + request.options.timeout, now: now)
    } catch {
      throw Failure(error.code, error.message + (hasCalledOff ? Self.calledOff : ""))
    }
    callOff = hasCalledOff ? .done : .none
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

  override func startIfAllowed() {
    guard let reason = dispatcher.doorBan, machine.command.verb != .stop else {
      return super.startIfAllowed()
    }
    scheduler.soon { [self] in finish(.refused(.guarded(reason))) }
  }

  override func start() {
    // A door that tells who it is has its lease only once it has done so.
    if device.commandTopic?.link.has(.identifiesDoors) != true { callOffElsewhere() }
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

  /// Whether it has yet to press, and `later` asks for a stop or the other way. A person's command
  /// never yields to a rule's.
  func yields(to later: DoorCommand) -> Bool {
    let own = machine.command
    guard machine.isDeciding, !own.isDryRun, own.verb != .stop, own.verb != later.verb,
      later.attendance == .attended || own.attendance != .attended
    else { return false }
    return later.verb == .stop || (later.verb.target != nil && own.verb.target != nil)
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
    if aftercare == nil, !command.isDryRun {
      let changed: () -> Void = { [self] in if subscription != nil { stepSoon() } }
      aftercare = Aftercare(for: command, of: self, changed: changed)
      listener = WarningListener(for: command, of: self, onPress: changed)
    }
    // A process that connected long ago has only an old answer. A watcher keeps a stored one fresh.
    let isFresh = device.isReplyStored && monitor.purpose == .watch
    if command.verb.target != nil, !isDirectional, !isFresh { monitor.ask(device.name) }
    let spare = isBlind || command.isForced ? min(1, (deadline - scheduler.uptime) / 2) : 0
    preparation = dispatcher.reader.read([device], needs, deadline: deadline - spare) { [self] in
      if let failure = monitor.failure(of: device) {
        return finish(.unreachable(failure.message), code: failure.code)
      }
      needs.expectation == .none && findsDoorAtRest ? readState(inFull: true) : awaitLease()
    }
  }

  private func callOffElsewhere() {
    let earlier = callOff
    if earlier != .done { callOff = .underWay }
    dispatcher.callOffElsewhere(for: request) { [self] found in
      callOff = found == true ? .done : found == nil && earlier == .none ? .unsure : earlier
      if subscription != nil { stepSoon() }
    }
  }

  /// Another machine's record may say that the door is moving. A real stop does not care.
  private func awaitLease() {
    if device.commandTopic?.link.has(.identifiesDoors) == true { callOffElsewhere() }
    let isUrgent = machine.command.verb == .stop && device.door?.isDirectional == true
    let waiting = monitor.leases.awaitRecords(
      within: (deadline - scheduler.uptime) / 2, isBrokerUp: monitor[.broker]?.state == .up
    ) { [self] in if !isUrgent { awaitLateRecords() } }
    if isUrgent { begin() } else if waiting.isActive { preparation = waiting }
  }

  /// A dry run claims nothing, so it has no second look at the records.
  private func awaitLateRecords() {
    let lag = min(monitor.house.retainedLag, (deadline - scheduler.uptime) / 2)
    guard machine.command.isDryRun, lag > 0, monitor.leases.state == .ready else { return begin() }
    preparation = scheduler.after(lag) { [self] in
      preparation = nil
      begin()
    }
  }

  private var findsDoorAtRest: Bool {
    guard let status, let door = device.door else { return false }
    let end = try? workspace.ledgers.read(device).movementEnd(at: scheduler.now)
    return door.needsNoStop(status.observation) && end == nil
  }

  private func begin() {
    if let failure = monitor.failure(of: device) {
      return finish(.unreachable(failure.message), code: failure.code)
    }
    observe(status)
    let connections = ([device] + conditionDevices).flatMap(monitor.connections(of:))
    let answers = connections.compactMap(\.caughtUp)
    if answers.count == connections.count, let answered = answers.min() {
      machine.linksCaughtUp(asked: connections.map(\.started).min() ?? 0, answered: answered)
    }
    subscription = monitor.events.subscribe { [self] event, _ in
      if event.status != nil { checkConditions() }
      switch event {
      case .state(let report) where report.status.name == device.name: observe(report.status)
      case .stuck(let status) where status.name == device.name: observe(status)
      case .leaseChanged(let key) where key == nil || key == monitor.leases.key(of: device): break
      case .connection(let link, .down(let reason, _)) where neededLinks.contains(link):
        machine.linkLost(reason)
      case .connection(let link, .up) where neededLinks.contains(link): machine.linkCameBack()
      default: return
      }
      stepSoon()
    }
    step()
  }

  /// Only the command that finds out says so.
  private func warnOfMissingLease() {
    guard lease?.need == .optional, machine.isDeciding, let cause = monitor.leases.takeNews() else {
      return
    }
    let text = "\(device.name) has no lease, so another machine could press it too: \(cause)"
    monitor.events.post([.warning(text, device: device.name)])
  }

  private func performLeaseActions() {
    monitor.leases.perform(lease?.takeActions() ?? [], for: device)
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
    guard done != nil, preparation?.isActive != true else { return }
    timer = nil
    monitor.advance()
    if status == nil { machine.interrupt() }
    checkConditions()
    if machine.isDeciding, !machine.isInterrupted, aftercare?.isReady == false { return }
    if aftercare?.isSpent == true { machine.prevent(.unreachable("a link to the broker was lost")) }
    lease = monitor.leases.machine(lease, for: device, machine.command, id: machine.id)
    warnOfMissingLease()
    let (wasPending, stamp) = (machine.isDeliveryPending, workspace.ledgers.stamp(of: device))
    guard let action = nextAction() else { return }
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
      aftercare?.beginWarning(holding: workspace.ledgers.holdWarning(machine.id))
      for signal in signals {
        monitor.send(signal) { [self] delivery in
          if delivery == .delivered { return machine.warningDelivered(at: scheduler.now) }
          machine.linkLost("the warning could not be given")
        }
      }
      listener?.onSilenced = { [self] in resume(signals) }
      monitor.events.post([.command(request, .warned)])
    case .send(let publication):
      monitor.sendUnchecked(publication) { [self] delivery in
        machine.commandEnded(delivery)
        stepSoon()
      }
      listener.take()?.close()
      guard machine.isDeliveryPending else { break }
      aftercare?.release(after: publication)
      lease?.markSent()
      performLeaseActions()
      monitor.events.post([.command(request, .pressed(publication))])
    case .finish(let outcome):
      if wasPending, let link = device.commandTopic?.link {
        // We have given up, so the kernel must too.
        let reason = "\(workspace.config.name(of: link)) did not acknowledge a command"
        monitor.drop(link, because: reason)
      }
      return finish(outcome)
    case .claim, .ask: break
    }
    stepSoon()
  }

  /// The buzzer was switched off during our warning. With nobody there, only a whole one will do.
  private func resume(_ signals: [Publication]) {
    guard machine.isDeciding else { return }
    guard machine.command.attendance == .attended else {
      machine.prevent(.unreachable("somebody switched its warning off before the time"))
      return stepSoon()
    }
    aftercare?.resumeWarning()
    for signal in signals { monitor.send(signal) { _ in } }
  }

  /// While a door travels, only a change of its ledger is worth a step.
  private func wait(until time: Seconds, stamp: [UInt8]?) {
    timer = scheduler.at(min(time, scheduler.uptime + Self.ledgerPollInterval)) { [self] in
      let isIdle = machine.travelEnd != nil && scheduler.uptime < time
      isIdle && workspace.ledgers.stamp(of: device) == stamp
        ? wait(until: time, stamp: stamp) : stepSoon()
    }
  }

  /// Nil while the command's end waits for a call-off, which may yet bring a press to light.
  private func nextAction() -> DoorMachine.Action? {
    var next = (machine: machine, lease: lease)
    func advance(_ ledger: inout DoorLedger) -> DoorMachine.Action {
      var (machine, lease, now) = (machine, lease, scheduler.now)
      defer { next = (machine, lease) }
      return lease?.advance(&machine, &ledger, at: now) ?? machine.advance(ledger: &ledger, at: now)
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
    if case .finish(let outcome) = action, outcome.code == .done, callOff == .underWay {
      lease = next.lease
      return nil
    }
    (machine, lease) = next
    return action == .claim ? machine.ledgerSaved(at: scheduler.now) : action
  }

  private func finish(_ outcome: DoorOutcome, code: ExitCode? = nil) {
    var message = outcome.message(
      for: device, verb: machine.command.verb, status: status)
    if outcome.code == .unconfirmed, !machine.hasSent {
      message += " (this run sent nothing, and followed an earlier command)"
    }
    var code = code ?? outcome.code
    if code == .done, callOff == .unsure, machine.command.verb == .stop,
      device.door?.warningTime != nil
    {
      code = machine.hasSent ? .unconfirmed : .unreachable
      message += ". A close on another machine may not have been called off"
    }
    if callOff == .done { message += Self.calledOff }
    guard let done = done.take() else { return }
    stopListening()
    listener.take()?.close()
    lease?.end()
    performLeaseActions()
    func end(isReleased: Bool) {
      let loss =
        isReleased ? "" : ". Its relay may still be on, as the release was lost; go and look"
      var result = CommandResult(isReleased ? code : .unconfirmed, message + loss)
      (result.outcome, result.hasPressed) = (outcome, machine.hasSent)
      done(result)
    }
    guard let aftercare else { return end(isReleased: true) }
    aftercare.finish(lastOtherWarning: lastOtherWarning, done: end)
  }

  /// The uptime at which another close last began to sound our buzzer, for this door or another.
  /// One on this machine that is alive counts as the latest.
  private var lastOtherWarning: Seconds? {
    let buzzers = Set(device.door?.closeWarnings.map(\.signal.topic) ?? [])
    let doors = workspace.config.doors.filter {
      $0.door?.closeWarnings.contains { buzzers.contains($0.signal.topic) } == true
    }
    let now = scheduler.now
    let local = doors.flatMap { (try? workspace.ledgers.read($0))?.warningIDs(at: now) ?? [] }
    // Only the lock of a close that has been killed can be had.
    if local.contains(where: {
      $0 != machine.id && workspace.ledgers.holdWarning($0)?.cancel() == nil
    }) {
      return .infinity
    }
    return doors.compactMap {
      monitor.leases.lease(of: $0)?.lastWarning(beside: local + [machine.id], at: now)
    }.max()
  }
}
