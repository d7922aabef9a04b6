import SystemKit
import TextKit

/// One process, as the runtime sees the system from inside it. Like the real loop, each turn runs
/// the timers, then the input, then what was deferred.
package final class SimulatedProcess: Scheduler, Processes, Crypto {
  package enum State {
    /// One that hangs, as in a write that blocks, does not show as stopped.
    case running, stopped, hanging, dead
  }

  private struct Timer {
    let due: Seconds
    let registration: Cancellable
    let action: () -> Void
  }

  package let machine: Machine
  package let id: Int32
  package let home: String = "/home"
  package private(set) var state: State = .running
  /// While this is set, the broker drops its messages, but keeps its links and answers on them.
  package var isLagging: Bool = false
  package weak var wiretap: (any Wiretap)?
  /// What the kernel does when the process dies: closing its sockets.
  package var cleanUps: [() -> Void] = []
  /// How many locks it holds that others would wait for.
  var awaitedLocks = 0
  private var isInTurn = false
  private var isDoomed = false
  private var turns = 0
  private var timers: [Timer] = []
  private var input: [() -> Void] = []
  private var deferred: [() -> Void] = []

  package init(on machine: Machine) {
    self.machine = machine
    id = machine.nextNumber()
    world.processes.append(self)
  }

  package var world: World { machine.world }
  package var hostName: String { machine.name }

  package var system: System {
    System(scheduler: self, files: self, processes: self, network: self, crypto: self)
  }

  package func suspend() { if state == .running { state = .stopped } }
  package func hang() { if state == .running { state = .hanging } }
  package func resume() { if state != .dead { state = .running } }

  package func kill() {
    // The rest of its turn is on the stack, and cannot be skipped.
    guard world.preempted !== self else {
      isDoomed = true
      return
    }
    state = .dead
    world.processes.removeAll { $0 === self }
    machine.locks = machine.locks.filter { $0.value !== self }
    machine.listeners = machine.listeners.filter { $0.value.owner !== self }
    for cleanUp in cleanUps { cleanUp() }
    cleanUps = []
    for timer in timers { timer.registration.onCancel = nil }
    (timers, input, deferred) = ([], [], [])
  }

  /// Hands the process something from outside, for its next turn.
  package func receive(_ action: @escaping () -> Void) {
    if state != .dead { input.append(action) }
  }

  /// The world's time at which it has something to do.
  var nextTurn: Seconds {
    guard state == .running, world.preempted !== self else { return .infinity }
    guard input.isEmpty, deferred.isEmpty else { return world.now }
    return timers.reduce(.infinity) { min($0, $1.due) }
  }

  func turn() {
    turns += 1
    isInTurn = true
    defer {
      isInTurn = false
      if isDoomed { kill() }
    }
    let now = world.now
    let due = timers.filter { $0.due <= now }.sorted { $0.due < $1.due }
    timers.removeAll { $0.due <= now }
    for timer in due where state != .dead && timer.registration.onCancel.take() != nil {
      timer.action()
    }
    let received = input
    input = []
    for action in received where state != .dead { action() }
    while !deferred.isEmpty { deferred.removeFirst()() }
  }

  /// Lets the rest of the world run in the middle of a turn. Nobody can block in here, so that
  /// never happens under a lock.
  func riskPreemption() {
    guard isInTurn, awaitedLocks == 0, world.preempted == nil, let pause = machine.preemption()
    else { return }
    world.preempted = self
    world.run(for: pause)
    world.preempted = nil
  }

  // MARK: Scheduler

  package var uptime: Seconds { world.now - machine.bootTime }
  package var wall: Seconds { world.now + machine.wallOffset }
  package var zone: Int { machine.zone(wall) }
  package var bootID: String { machine.bootID }

  package func soon(_ action: @escaping () -> Void) {
    if state != .dead { deferred.append(action) }
  }

  @discardableResult
  package func at(_ uptime: Seconds, _ action: @escaping () -> Void) -> Cancellable {
    let registration = Cancellable()
    guard state != .dead else { return registration }
    registration.onCancel = { [weak self, unowned registration] in
      self?.timers.removeAll { $0.registration === registration }
    }
    // Like a real timer, it fires a little late.
    let due = max(world.now, uptime + machine.bootTime) + 1e-6
    timers.append(Timer(due: due, registration: registration, action: action))
    return registration
  }

  // MARK: Processes

  package func variable(_ name: String) -> String? { nil }

  package func isStopped(_ id: Int32) -> Bool {
    machine.processes.contains { $0.id == id && $0.state == .stopped }
  }

  package func wakeCount(of id: Int32) -> Int? { machine.processes.first { $0.id == id }?.turns }

  package func locate(_ program: String) -> String? {
    machine.programs[program] != nil || machine.gracefulPrograms[program] != nil ? program : nil
  }

  package func run(_ launch: Launch, done: @escaping (ProgramResult) -> Void) -> Cancellable {
    var done: ((ProgramResult) -> Void)? = done
    var forcedEnding: ProgramResult.Ending?
    let finish = { [self] (result: ProgramResult) in
      let result = forcedEnding.map { ProgramResult($0) } ?? result
      if let done = done.take() { receive { done(result) } }
    }
    guard let child = machine.start(launch, done: finish) else {
      finish(ProgramResult(.notStarted(.missingFile)))
      return Cancellable()
    }
    func kill(as ending: ProgramResult.Ending) {
      guard done != nil else { return }
      finish(ProgramResult(ending))
      child.kill()
    }
    if let timeout = launch.timeout {
      after(timeout) { [self] in
        guard done != nil, let terminate = child.terminate else { return kill(as: .timedOut) }
        forcedEnding = .timedOut
        after(machine.killDelay) { kill(as: .timedOut) }
        terminate()
      }
    }
    return Cancellable { kill(as: .killed(signal: 9)) }
  }

  // MARK: Crypto

  package func randomNumber() -> UInt64 { world.random.next() }
  package func hmacSHA1(key: [UInt8], message: [UInt8]) -> [UInt8]? { nil }
  package var ciphers: any Ciphers { world.ciphers }
}

extension SystemError {
  static let missingFile = SystemError(code: 2, "no such file or directory")
  static let wouldBlock = SystemError(code: 11, "resource temporarily unavailable")
  static let refused = SystemError(code: 111, "connection refused")
}
