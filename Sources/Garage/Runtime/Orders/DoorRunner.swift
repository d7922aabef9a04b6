import GarageCore
import Platform
import TextKit

/// Runs the door machine for one order against the real link, lock and note, without blocking the
/// loop. It is the only way to move a door.
package final class DoorRunner: Runner {
  /// How often a waiting command looks whether another process has taken the door over.
  private static let notePollInterval: Seconds = 0.1

  package let device: Device
  private let monitor: Monitor
  private let postscript: String
  private var deadline: Seconds
  private var machine: DoorMachine
  private var done: ((CommandResult) -> Void)?
  private var login: (ticket: UserCheckGate.Ticket, prompt: String, end: Seconds)?
  private var read: Read?
  private var subscriptions: [Subscription] = []
  private var timer: EventLoop.Registration?
  private var isStepPending = false
  private var isDeliveryPending = false
  private var hasWarned = false
  /// Tells the round trip that the machine waits for from one that it has given up.
  private var roundTripCount = 0
  /// Stands in for the saved note once that is out of reach.
  private var noteInMemory: DoorNote?

  private var workspace: Workspace { monitor.workspace }

  /// Once a relay has given its pulse, only the door's state matters.
  private var neededLinks: Set<LinkID> { machine.hasSent ? device.sensingLinks : device.links }

  /// Nothing is sent after `deadline`, an uptime. Fails if the device can never take the order.
  package init(_ command: DoorCommand, for device: Device, on monitor: Monitor, deadline: Seconds)
    throws(Failure)
  {
    // This comes first: it needs no payload, login or state, and the close will not wait for them.
    var hasCalledOff = false
    if command.callsOffClosing, let door = device.door, door.actuator != nil {
      try? monitor.workspace.notes.update(door) { hasCalledOff = $0.callOffWarnings(at: .now) }
    }
    let postscript = hasCalledOff ? ". The close that was giving its warning is called off" : ""
    do {
      machine = try DoorMachine(
        command, for: device, id: RandomID.next(), deadline: deadline, now: .now)
    } catch {
      throw Failure(error.code, error.message + postscript)
    }
    self.postscript = postscript
    self.device = device
    self.monitor = monitor
    self.deadline = deadline
  }

  /// What we are waiting for, and the uptime at which we will give up or go on.
  package var progress: (text: String, end: Seconds)? {
    guard done != nil else { return nil }
    if let login { return (login.prompt, login.end) }
    if let end = machine.travelEnd {
      return (
        "\(device.name) is \(monitor.house.status(of: device.name)?.state.text ?? "")", end
      )
    }
    switch machine.pause(at: .now) {
    case (.warning, let end)?: return ("warning that \(device.name) is about to close", end)
    case (.settling, let end)?: return ("letting \(device.name) settle", end)
    case (.pressGap, let end)?: return ("waiting to press \(device.name) again", end)
    case nil:
      let pending = device.links.first { monitor.state(of: $0) == .connecting }
      if let pending { return ("connecting to \(workspace.name(of: pending))", deadline) }
      return ("waiting for the state of \(device.name)", deadline)
    }
  }

  package var isWarning: Bool { machine.pause(at: .now)?.reason == .warning }

  /// `done` runs once, and never before this returns.
  package func start(done: @escaping (CommandResult) -> Void) {
    self.done = done
    guard let wanted = workspace.config.login, wanted.guards(machine.command) else {
      return readState()
    }
    let asked = Clock.uptime
    let ticket = workspace.userCheckGate.ask(for: wanted) { [self] refusal in
      login = nil
      if let refusal { return finish(.refused(.guarded(refusal))) }
      let spent = Clock.uptime - asked
      deadline += spent
      machine.extendDeadline(by: spent)
      readState()
    }
    login = (ticket, wanted.prompt, asked + wanted.timeout)
  }

  private func readState() {
    let command = machine.command
    // These go ahead without a state, so they must not spend all their time waiting for one.
    let isBlind =
      command.verb == .trigger || (command.verb == .stop && device.door?.isDirectional == true)
    let needs = Read.Needs(
      expectation: isBlind ? (command.verb == .stop ? .none : .fresherReply) : .firstReport,
      indicators: command.verb != .stop,
      // The retained state may be the very one that the reply corrects, and a press is at stake.
      replyTime: command.verb.target == nil ? 1 : min(3, (deadline - Clock.uptime) * 0.6))
    let spare = isBlind || command.isForced ? min(1, (deadline - Clock.uptime) / 2) : 0
    read = Read([device], from: monitor, needs: needs, deadline: deadline - spare) { [self] in
      read = nil
      guard let failure = monitor.failure(of: device) else { return begin() }
      let message = DoorOutcome.unreachable(failure.message).message(
        for: device, verb: command.verb)
      finish(CommandResult(code: failure.code, message: message))
    }
  }

  /// Stops waiting. If nothing has been sent, nothing will be.
  package func interrupt() {
    guard done != nil else { return }
    if let login { workspace.userCheckGate.cancel(login.ticket) }
    read?.cancel()
    machine.interrupt()
    stepSoon()
  }

  private func begin() {
    observe(monitor.house.status(of: device.name))
    subscriptions = [
      monitor.events.listen { [self] event in
        switch event {
        case .state(let report) where report.status.name == device.name: observe(report.status)
        case .connection(let link, .down(let reason, _)) where neededLinks.contains(link):
          machine.linkLost(reason)
        case .connection(let link, .up) where neededLinks.contains(link): machine.linkCameBack()
        default: return
        }
        stepSoon()
      }
    ]
    step()
  }

  private func observe(_ status: DeviceStatus?) {
    // If the broker hides whether the door is offline or obstructed, we do not know enough.
    let indicators = device.availability + [device.door?.obstruction].compactMap { $0 }
    let isHidden = indicators.contains { monitor.refusedTopics.contains($0.source.topic) }
    let state = isHidden ? .unknown : status?.doorState ?? .unknown
    machine.observe(state, isObstructed: status?.isObstructed ?? false, at: .now)
  }

  /// Lets the whole burst of messages in first: the last of them may be the one that matters.
  private func stepSoon() {
    guard !isStepPending else { return }
    isStepPending = true
    workspace.loop.soon { [self] in
      isStepPending = false
      step()
    }
  }

  private func step() {
    guard done != nil else { return }
    timer?.cancel()
    monitor.advance()
    // A reloaded config may have given the name to another door.
    if monitor.house.status(of: device.name)?.device != device { machine.interrupt() }
    switch nextAction() {
    case .wait(let time):
      timer = workspace.loop.at(min(time, Clock.uptime + Self.notePollInterval)) { [self] in
        stepSoon()
      }
      return
    case .roundTrip:
      roundTripCount += 1
      monitor.roundTrip(neededLinks, timeout: DoorMachine.roundTripLimit) {
        [self, roundTripCount] answered in
        guard roundTripCount == self.roundTripCount else { return }
        machine.roundTripEnded(at: answered)
        stepSoon()
      }
    case .warn(let signal):
      hasWarned = true
      monitor.send(signal) { [self] delivery in
        if delivery == .delivered { return machine.warningDelivered(at: .now) }
        machine.linkLost("the warning could not be given")
      }
      workspace.log.add("close \(device.name): gave the warning")
    case .send(let publication):
      isDeliveryPending = true
      monitor.sendUnchecked(publication) { [self] delivery in
        isDeliveryPending = false
        machine.commandEnded(delivery)
        stepSoon()
      }
      if isDeliveryPending { workspace.log.add("\(label): sent \(publication.summary)") }
    case .finish(let outcome): return finish(outcome)
    case .claim: break
    }
    stepSoon()
  }

  private func nextAction() -> DoorMachine.Action {
    if var note = noteInMemory {
      defer { noteInMemory = note }
      let action = machine.advance(note: &note, at: .now)
      return action == .claim ? machine.noteSaved(note: &note, at: .now) : action
    }
    var note = DoorNote()
    do {
      return try advanceWithSavedNote(&note)
    } catch {
      let cause = error.wouldBlock ? "a stopped garagectl holds its lock" : "\(error)"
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
    var action = trial.advance(note: &note, at: .now)
    guard note != seen else {
      machine = trial
      return action
    }
    note = seen
    let lock = try notes.lock(door)
    defer { lock.release() }
    note = try notes.read(door)
    action = machine.advance(note: &note, at: .now)
    try notes.write(note, of: door)
    guard action == .claim else { return action }
    let claimed = note
    action = machine.noteSaved(note: &note, at: .now)
    if note != claimed { try notes.write(note, of: door) }
    return action
  }

  private var label: String {
    "\(machine.command.verb.rawValue) \(device.name)\(machine.command.isForced ? " --force" : "")"
  }

  private func finish(_ outcome: DoorOutcome) {
    let message = outcome.message(for: device, verb: machine.command.verb)
    finish(CommandResult(code: outcome.code, message: message, outcome: outcome))
  }

  private func finish(_ result: CommandResult) {
    var result = result
    result.message += postscript
    let done = done
    self.done = nil
    timer?.cancel()
    for subscription in subscriptions { subscription.cancel() }
    if isDeliveryPending, let link = device.commandTopic?.link {
      // We have given up, so the kernel must too.
      monitor.keepers[link]?.drop(
        because: "\(workspace.name(of: link)) did not acknowledge a command")
    }
    if !machine.command.isDryRun {
      workspace.log.add(result.logLine(for: label), isRoutine: !machine.hasSent)
    }
    if hasWarned, machine.endsWarning, let end = device.door?.closeWarning?.end {
      monitor.send(end) { _ in done?(result) }
    } else {
      done?(result)
    }
  }
}
