import GarageCore
import SystemKit
import TextKit

/// Runs the door machine for one command against the link, lock and note. It is the only way to
/// move a door.
final class DoorRunner: Runner {
  /// How often a waiting command looks whether another process has taken the door over.
  private static let notePollInterval: Seconds = 0.1

  private let postscript: String
  private var machine: DoorMachine
  private var userCheck: CommandProgress?
  private var isStepPending = false
  private var isDeliveryPending = false
  /// What ends the warnings that we have given.
  private var warningEnds: [Publication] = []
  /// Numbers the round trips, so that the answer to an abandoned one is ignored.
  private var roundTripCount = 0
  /// Stands in for the saved note once that is out of reach.
  private var noteInMemory: DoorNote?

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
    let note = (try? workspace.notes.read(door)) ?? DoorNote()
    return door.needsNoStop(status.sight) && note.movement(at: scheduler.now) == nil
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
    // If the broker hides whether the door is offline or obstructed, we do not know enough.
    let isHidden = (device.availability + device.obstructions).contains {
      monitor[$0.source.topic.link]?.refusedTopics.contains($0.source.topic) == true
    }
    var sight = status?.sight ?? DoorSight(.unknown)
    if isHidden || isUnanswered { (sight.state, sight.position) = (.unknown, nil) }
    machine.observe(sight, at: scheduler.now)
  }

  /// A push button that was asked for its state gets no press on an older one.
  private var isUnanswered: Bool {
    let command = machine.command
    return command.verb != .trigger && !(command.isForced && command.verb != .stop)
      && device.door?.isDirectional == false && machine.travelEnd == nil
      && status?.doorState.isKnown == true && monitor.house.openQuestion(to: device.name) != nil
  }

  private func checkConditions() {
    if !machine.hasSent, monitor.failure(of: device) == nil, let veto { machine.veto(veto) }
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
    let action = nextAction()
    // Nothing may come between the last check and the press.
    if case .send = action {} else { performLeaseActions() }
    switch action {
    case .wait(let time):
      timer = scheduler.at(min(time, scheduler.uptime + Self.notePollInterval)) { [self] in
        stepSoon()
      }
      return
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
      isDeliveryPending = true
      monitor.sendUnchecked(publication) { [self] delivery in
        isDeliveryPending = false
        machine.commandEnded(delivery)
        stepSoon()
      }
      if isDeliveryPending { machine.commandWritten() }
      performLeaseActions()
      if isDeliveryPending { monitor.events.post([.command(request, .pressed(publication))]) }
    case .finish(let outcome):
      return finish(outcome == .noState(.unknown) && isUnanswered ? .unanswered : outcome)
    case .claim: break
    }
    stepSoon()
  }

  private func nextAction() -> DoorMachine.Action {
    if var note = noteInMemory {
      defer { noteInMemory = note }
      let action = machine.advance(note: &note, at: scheduler.now)
      return action == .claim ? machine.noteSaved(note: &note, at: scheduler.now) : action
    }
    var note = DoorNote()
    do {
      return try advanceWithSavedNote(&note)
    } catch {
      let cause = error.wouldBlock ? "a stopped garagectl holds its lock" : Paths.explain(error)
      let reason = "cannot use its lock and note in \(workspace.paths.notes.escaped): \(cause)"
      if let action = machine.noteUnavailable(reason) { return action }
      noteInMemory = note
      return nextAction()
    }
  }

  /// Most steps change nothing, so each is tried without the lock first.
  private func advanceWithSavedNote(_ note: inout DoorNote) throws(SystemError)
    -> DoorMachine.Action
  {
    let (notes, door) = (workspace.notes, device.door ?? Door())
    let seen = try notes.read(door)
    var trial = machine
    note = seen
    var action = trial.advance(note: &note, at: scheduler.now)
    guard note != seen else {
      machine = trial
      return action
    }
    note = seen
    let lock = try notes.lock(door)
    defer { lock.cancel() }
    note = try notes.read(door)
    action = machine.advance(note: &note, at: scheduler.now)
    try notes.write(note, of: door)
    guard action == .claim else { return action }
    let claimed = note
    action = machine.noteSaved(note: &note, at: scheduler.now)
    if note != claimed { try notes.write(note, of: door) }
    return action
  }

  private func finish(_ outcome: DoorOutcome, code: ExitCode? = nil) {
    var message = outcome.message(
      for: device, verb: machine.command.verb, marks: status?.ownMarks ?? [])
    if outcome.code == .unconfirmed, !machine.hasSent {
      message += " (this run sent nothing, and followed an earlier command)"
    }
    var result = CommandResult(code ?? outcome.code, message + postscript)
    (result.outcome, result.hasPressed) = (outcome, machine.hasSent)
    guard let done = done.take() else { return }
    stopListening()
    machine.lease?.withdraw()
    performLeaseActions()
    if isDeliveryPending, let link = device.commandTopic?.link {
      // We have given up, so the kernel must too.
      monitor.drop(
        link, because: "\(workspace.config.name(of: link)) did not acknowledge a command")
    }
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
