import GarageConfig
import GarageCore
import JSON
import SimulatedWorld
import SimulationJudge
import SystemKit

/// Some minutes in the life of one household. The seed decides everything.
package final class Episode {
  /// How many commands people give in an episode, before its faults end.
  static let steps = 120
  private static let healthyShare = 0.1

  let world: World
  let machine: Machine
  let recorder: Recorder
  let household: Household
  private(set) var config: Config
  private(set) var controllers: [Controller] = []
  var runs: [Run] = []
  /// What the broker last wrote to its disk.
  var savedStore = Recorder.Store()
  var isRecovering = false
  /// How many command lines and keys there have been, by kind.
  package internal(set) var invocations: [Invocation: Int] = [:]
  private let longestDelay: Time

  package var record: Record { recorder.record }
  package var story: [String] { recorder.story ?? [] }

  var random: SeededRandom {
    get { world.random }
    set { world.random = newValue }
  }

  /// Runs the episode. It fails if garagectl will not take the household's config.
  package init(seed: UInt64, isTraced: Bool = false) throws(Failure) {
    world = World(seed: seed)
    machine = Machine(in: world)
    recorder = Recorder(in: world, isTraced: isTraced)
    recorder.record.isHealthy = world.random.chance(Self.healthyShare)
    household = Household(isHealthy: recorder.record.isHealthy, &world.random)
    longestDelay = world.random.pick([0.001, 0.003, 0.02])
    let text = household.config.compact
    recorder.tell(text)
    machine[Garagectl.configPath] = text
    do { config = try Config(household.config) } catch {
      throw Failure(.usage, "the config of seed \(seed) was refused: \(error) in \(text)")
    }
    build()
    if record.isHealthy {
      liveHealthyDay()
    } else {
      for _ in 0..<random.pick([0, 0, 1, 1, 1, 2, 3]) { startWatcher() }
      live()
      recover()
    }
    recorder.record.end = world.now
    for run in runs { run.process.kill() }
    world.end()
  }

  func packetDelay() -> Time {
    random.chance(0.5) ? longestDelay / 4 : random.time(0, longestDelay)
  }

  func pass(_ time: Time) {
    world.run(for: time)
    runs.removeAll { $0.process.state == .dead }
    lookAtHub()
  }

  /// The log is no part of this, and its upkeep would be most of the work.
  func dropLog() { machine["/home/.local/state/garagectl/garagectl.log"] = nil }

  /// Watchers follow the file. No edit changes what a door is, so none may cost what is known.
  func editConfig() {
    let edited = household.edited(&random)
    guard let parsed = try? Config(edited) else { return }
    recorder.tell("somebody edits the config")
    (config, machine[Garagectl.configPath]) = (parsed, edited.compact)
  }

  private func build() {
    if !household.isOnAdafruit, random.chance(0.1) {
      world.broker.retainedDelay = random.time(0.01, 0.1)
      world.broker.retainedSpacing = random.pick([0, 0.003])
      recorder.record.isBrokerLate = true
      recorder.tell("the broker sends retained messages late")
    }
    if !household.needsLease, random.chance(0.1) {
      world.broker.leaseSupport = random.pick(SimulatedBroker.LeaseSupport.allCases)
      recorder.tell("the broker's support of the lease: \(world.broker.leaseSupport)")
    }
    if random.chance(0.5) {
      machine.preemption = { [unowned self] in random.chance(0.2) ? random.time(0, 0.03) : nil }
    }
    recorder.record.doors = household.doors.map(\.facts)
    for (index, door) in household.doors.enumerated() {
      let opener = Opener(
        travelTime: door.travelTime, isOpen: random.chance(0.4),
        reversesOnPress: random.chance(0.6), in: world)
      controllers.append(Controller(of: index, door.firmware, opener, recorder))
      controllers[index].bounceRate = door.bounceRate
      controllers[index].powerOn()
    }
    if random.chance(0.5) { world.broker.publish("mode", "away", retain: true) }
    installHooks()
    pass(11)
  }

  /// Each household has only some kinds of trouble, so that no kind always hides another.
  private func live() {
    let share = random.pick([0, 0.15, 0.3, 0.3, 0.6])
    let mishaps = Mishap.allCases.filter { _ in random.chance(share) }
    let habits = Habit.allCases.filter { _ in random.chance(0.6) }
    let rate = random.pick([0.1, 0.25, 0.5])
    for _ in 0..<Self.steps {
      invoke()
      pass(pause())
      if !mishaps.isEmpty, random.chance(rate) {
        strike(random.pick(mishaps))
        pass(pause())
      }
      if !habits.isEmpty, random.chance(0.2) {
        act(random.pick(habits))
        pass(pause())
      }
      dropLog()
    }
    for ordeal in Ordeal.allCases where random.chance(0.35) { undergo(ordeal) }
  }

  private func pause() -> Time {
    guard !random.chance(0.006) else {
      restAndLook()
      return 0
    }
    return random.time(0, random.pick([0, 0.005, 0.05, 0.5, 2, 6, 15, 30, 60]))
  }

  /// Leaves the watchers time to look at the broker again, and then reads their screens.
  func restAndLook() {
    pass(Judge.longestLook + 5)
    for run in runs where run.isWatcher && run.process.state == .running {
      for status in run.program.runtime?.monitor.house.statuses ?? [] {
        run.shows(status, asked: world.now - Judge.longestLook)
      }
    }
  }
}
