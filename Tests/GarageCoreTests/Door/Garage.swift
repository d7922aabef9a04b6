import GarageCore
import TextKit

/// One door, its ledger and a hand-turned clock, with links that answer at once.
final class Garage {
  final class Command {
    var machine: DoorMachine
    var wake: Seconds = 0
    var outcome: DoorOutcome?
    var endedAt: Seconds?

    init(_ machine: DoorMachine) { self.machine = machine }
  }

  let device: Device
  var ledger = DoorLedger()
  var isLinkSilent = false
  var delivery = Delivery.delivered
  private(set) var now: Seconds = 0
  /// The payloads that went out, warnings included.
  private(set) var sent: [String] = []
  private var state: DoorState
  private var isObstructed: Bool
  private var commands: [Command] = []
  private var count = 0

  init(_ state: DoorState, _ device: Device = .door(), isObstructed: Bool = false) {
    self.state = state
    self.device = device
    self.isObstructed = isObstructed
  }

  @discardableResult
  func ask(_ verb: DoorVerb, _ adjust: (inout DoorCommand) -> Void = { _ in }) throws -> Command {
    var order = DoorCommand(verb)
    adjust(&order)
    count += 1
    let command = Command(
      try DoorMachine(order, for: device, id: "\(count)", deadline: now + 5, now: .at(now)))
    command.machine.observe(
      DoorObservation(state, isObstructed ? .obstructed : [], heard: now), at: .at(now))
    commands.append(command)
    run()
    return command
  }

  func report(_ states: DoorState..., isObstructed: Bool = false) {
    for state in states {
      (self.state, self.isObstructed) = (state, isObstructed)
      for command in commands {
        command.machine.observe(
          DoorObservation(state, isObstructed ? .obstructed : [], heard: now), at: .at(now))
      }
      run()
    }
  }

  func pass(_ duration: Seconds) {
    let end = now + duration
    while let next = commands.map(\.wake).min(), next <= end {
      now = max(now, next)
      run()
    }
    now = end
  }

  func kill(_ command: Command) { commands.removeAll { $0 === command } }

  /// The second round lets each command see what the others noted in the first.
  func run() {
    for command in commands + commands where command.outcome == nil { run(command) }
    commands.removeAll { $0.outcome != nil }
  }

  private func run(_ command: Command) {
    var action = command.machine.advance(ledger: &ledger, at: .at(now))
    while true {
      switch action {
      case .wait(let time):
        command.wake = time
        return
      case .finish(let outcome):
        (command.outcome, command.endedAt) = (outcome, now)
        return
      case .ask: preconditionFailure("there is no lease")
      case .claim:
        action = command.machine.ledgerSaved(at: .at(now))
        continue
      case .roundTrip: if !isLinkSilent { command.machine.roundTripEnded(at: .at(now)) }
      case .warn(let signals): sent += signals.map(\.payload.text)
      case .send(let publication):
        sent.append(publication.payload.text)
        command.machine.commandEnded(delivery)
      }
      action = command.machine.advance(ledger: &ledger, at: .at(now))
    }
  }
}
