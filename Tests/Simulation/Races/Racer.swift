import GarageCore
import SimulatedWorld
import SimulationJudge
import SystemKit

/// One process in a race, with its own way to the broker and its own bad luck.
final class Racer: Wiretap {
  private enum Mishap {
    case crash, reset
    case freeze(Time)
    case partition(Time)
  }

  /// How long the kernel keeps trying to deliver a command.
  private static let deliveryLimit: Time = 2

  let program: Garagectl
  private(set) var deadline = Time.infinity
  /// From then on, none of its packets is on its way.
  private(set) var quietAt: Time = 0
  private(set) var waits = false
  private(set) var hasSent = false
  private var mishapsSuffered = 0
  private unowned let race: Race
  private var command: DoorCommand?
  private var latency: Time = 0.002
  private var partitionEnd: Time = 0
  private var session: SimulatedBroker.Session?
  private var others: [SimulatedBroker.Session] = []
  /// By the number of the packet that sets each off, in either direction.
  private var mishaps: [Int: Mishap] = [:]
  private var packets = 0
  private var pressDelay: Time = 0
  /// For how long a claim with a higher id stands beside its own.
  private var rivalTime: Time?
  /// What strikes between its press and the mark.
  private var beforeMark: Mishap?

  var machine: Machine { program.process.machine }
  var name: String { "\(machine.name) \(program.process.id)" }
  var isForced: Bool { command?.isForced == true }
  var hasSuffered: Bool { mishapsSuffered > 0 || pressDelay > 0 }
  var isRunning: Bool { command != nil && program.process.state != .dead }
  private var world: World { machine.world }

  init(on machine: Machine, in race: Race) throws(Failure) {
    self.race = race
    program = try Garagectl(on: machine)
    program.process.wiretap = self
  }

  func planMishaps(travelTime: Time) {
    latency = world.random.pick([0.002, 0.002, 0.03, 0.2])
    func any() -> Mishap {
      let (short, long) = (world.random.time(0, 4), world.random.time(0, travelTime + 10))
      return world.random.pick([
        .crash, .freeze(short), .freeze(short), .freeze(long), .partition(short), .partition(long),
        .reset,
      ])
    }
    for _ in 0..<world.random.pick([0, 1, 1, 2]) {
      mishaps[Int.random(in: 1...18, using: &world.random)] = any()
    }
    if world.random.chance(0.4) { pressDelay = world.random.pick([0.5, 1.7, 1.7]) }
    if world.random.chance(0.4) { beforeMark = world.random.pick([.crash, .crash, any()]) }
  }

  /// The worst that a claim must cover: a rival that withdraws late puts the press at the end of the
  /// window or past it, and that is slow to arrive and is never marked as sent.
  func planLatestPress() {
    rivalTime = world.random.pick([world.random.time(3.6, 4), world.random.time(4, 8)])
    pressDelay = world.random.time(1.5, 1.95)
    beforeMark = .crash
  }

  func run(_ command: DoorCommand, timeout: Time, waits: Bool) throws(Failure) {
    var options = CommandOptions(timeout: timeout)
    (options.waits, options.isDryRun) = (waits, command.isDryRun)
    let settleTime = program.workspace.config.doors.first?.door?.settleTime ?? 0
    deadline = world.now + timeout + settleTime
    (self.command, self.waits) = (command, waits)
    race.tell("\(name) starts \(command.verb)\(command.flags), timeout \(timeout), waits \(waits)")
    try program.command(.door(command), ["door of \(machine.name)"], options) { [unowned self] in
      race.tell("\(name) exits \($0.code.rawValue): \($0.message)")
      race.judgeExit($0.code, of: self, command)
    }
  }

  func recover() { (mishaps, rivalTime, beforeMark) = ([:], nil, nil) }

  private func suffer(_ mishap: Mishap) {
    race.tell("\(name): \(mishap)")
    mishapsSuffered += 1
    switch mishap {
    case .crash: program.process.kill()
    case .reset: (others + [session].compactMap { $0 }).forEach(world.broker.disconnect)
    case .partition(let time): partitionEnd = max(partitionEnd, world.now + time)
    case .freeze(let time):
      program.process.suspend()
      world.after(time, program.process.resume)
    }
  }

  // MARK: Wiretap

  func delay() -> Time {
    packets += 1
    if let mishap = mishaps[packets] { world.after(0) { self.suffer(mishap) } }
    let delay = max(0, partitionEnd - world.now) + latency * world.random.time(0.5, 1)
    quietAt = max(quietAt, world.now + delay)
    return delay
  }

  func connectedAside(_ session: SimulatedBroker.Session) { others.append(session) }

  func connected(_ session: SimulatedBroker.Session?) { self.session = session }

  func processSends(_ topic: String, _ payload: String) -> () -> Void {
    guard topic == "door/set" else {
      if payload.hasPrefix(#"{"sent":true"#), let mishap = beforeMark.take() { suffer(mishap) }
      if payload.hasPrefix(#"{"sent":false"#), let time = rivalTime.take() {
        let rival = topic.split(separator: "/").dropLast().joined(separator: "/") + "/zzzz"
        world.broker.publish(rival, payload, retain: true, expiry: 20)
        world.after(time) { [world] in world.broker.publish(rival, "", retain: true) }
      }
      return { [self] in race.tell("\(name) retains \(payload.prefix(14)) on \(topic)") }
    }
    hasSent = true
    partitionEnd = max(partitionEnd, world.now + pressDelay)
    if partitionEnd + latency > world.now + Self.deliveryLimit { suffer(.reset) }
    return { [self, sent = world.now] in race.press(by: self, sent: sent) }
  }

  func brokerSends(_ message: (topic: String, payload: String, isRetained: Bool)?) -> () -> Void {
    {}
  }
}
