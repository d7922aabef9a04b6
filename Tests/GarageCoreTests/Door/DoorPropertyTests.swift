import GarageCore
import SimulatedWorld
import Testing
import TextKit

/// Processes race for one door over slow links, and stall, lose their links and die at random.
/// `Referee` judges each send and each success from its own record, never from the ledger.
@Suite struct DoorPropertyTests {
  @Test func noInterleavingBreaksARule() throws {
    var sends: [DoorVerb: Int] = [:]
    var codes: Set<ExitCode> = []
    for seed in 1...UInt64(1000) {
      var world = World(seed: seed)
      for _ in 1...500 { try world.step() }
      try #require(world.referee.fouls == [], "seed \(seed)")
      for send in world.referee.sends { sends[send.verb, default: 0] += 1 }
      codes.formUnion(world.codes)
    }
    // A machine that never sent would keep every rule too.
    #expect(DoorVerb.allCases.allSatisfy { sends[$0, default: 0] >= 50 }, "\(sends)")
    #expect(codes == [.done, .noState, .unreachable, .refused, .unconfirmed])
  }
}

private struct World {
  private enum Packet {
    case report(DoorState, isObstructed: Bool)
    case answer
    case delivery
  }

  private struct Process {
    var machine: DoorMachine
    var witness: Referee.Sender
    var inbox: [Packet] = []
    var isConnected = true
  }

  var referee: Referee
  var codes: Set<ExitCode> = []
  private var random: SeededRandom
  private let device: Device
  private var ledger = DoorLedger()
  private var now: Seconds = 0
  private var state = DoorState.closed
  private var isObstructed = false
  private var processes: [Process] = []
  private var count = 0

  init(seed: UInt64) {
    random = SeededRandom(state: seed)
    let isDirectional = random.chance(0.4)
    device = .door { $0.isDirectional = isDirectional }
    referee = Referee(isDirectional: isDirectional, travelTime: 20, settleTime: 2)
    referee.hear(state, at: now)
  }

  mutating func step() throws {
    now += 0.001
    switch Int.random(in: 0..<100, using: &random) {
    case 0..<12 where processes.count < 4: try start()
    case 12..<18: report()
    case 18..<30: now += random.pick([0.1, 0.1, 0.3, 0.5, 1.1, 2.1, 2.1, 7, 21])
    case 30 where !processes.isEmpty: processes.remove(at: random.pick(Array(processes.indices)))
    case 31..<33 where !processes.isEmpty: toggleLink(of: random.pick(Array(processes.indices)))
    default: if !processes.isEmpty { run(random.pick(Array(processes.indices))) }
    }
  }

  private mutating func start() throws {
    var order = DoorCommand(random.pick([.open, .open, .close, .close, .close, .stop, .trigger]))
    order.isForced = random.chance(0.1)
    order.waits = random.chance(0.85)
    order.isDryRun = random.chance(0.05)
    order.pressesAgain = order.verb == .trigger && random.chance(0.3)
    count += 1
    let machine = try DoorMachine(
      order, for: device, id: "\(count)", deadline: now + 5, now: .at(now))
    var process = Process(machine: machine, witness: Referee.Sender(order: order, start: now))
    take(.report(state, isObstructed: isObstructed), into: &process)
    processes.append(process)
  }

  private mutating func report() {
    state = random.pick([
      .open, .open, .open, .closed, .closed, .closed, .opening, .closing, .stopped, .unknown,
      .offline,
    ])
    isObstructed = random.chance(0.15)
    referee.hear(state, at: now)
    for index in processes.indices where processes[index].isConnected {
      processes[index].inbox.append(.report(state, isObstructed: isObstructed))
    }
  }

  private mutating func toggleLink(of index: Int) {
    var process = processes[index]
    process.isConnected.toggle()
    process.inbox = process.isConnected ? [.report(state, isObstructed: isObstructed)] : []
    if !process.isConnected {
      process.machine.linkLost("cut")
      process.witness.hasLostLink = true
      take(.report(.unknown, isObstructed: false), into: &process)
    }
    processes[index] = process
  }

  private func take(_ packet: Packet, into process: inout Process) {
    switch packet {
    case .report(let state, let isObstructed):
      process.machine.observe(
        DoorObservation(state, isObstructed ? .obstructed : [], heard: now), at: .at(now))
      (process.witness.state, process.witness.isObstructed) = (state, isObstructed)
    case .answer:
      process.machine.roundTripEnded(at: .at(now))
      process.witness.lastWord = now
    case .delivery: process.machine.commandEnded(.delivered)
    }
  }

  private mutating func run(_ index: Int) {
    var process = processes.remove(at: index)
    let arrived = random.chance(0.7) ? process.inbox.count : min(1, process.inbox.count)
    for packet in process.inbox.prefix(arrived) { take(packet, into: &process) }
    process.inbox.removeFirst(arrived)

    var action = process.machine.advance(ledger: &ledger, at: .at(now))
    if action == .claim {
      // Killed between the ledger and the send, which nobody else can tell from a send.
      if random.chance(0.03) { return referee.judgeSend(by: &process.witness, at: now) }
      if random.chance(0.1) { now += 1.5 }
      action = process.machine.ledgerSaved(at: .at(now))
      if case .wait = action { action = process.machine.advance(ledger: &ledger, at: .at(now)) }
    }
    switch action {
    case .roundTrip: if process.isConnected { process.inbox.append(.answer) }
    case .send:
      referee.judgeSend(by: &process.witness, at: now)
      process.inbox.append(.delivery)
    case .finish(let outcome):
      referee.judge(outcome, of: process.witness, at: now)
      codes.insert(outcome.code)
      return
    case .wait, .warn, .claim, .ask: break
    }
    processes.append(process)
  }
}
