import GarageConfig
import GarageCore
import GarageSimulator
import Mosquitto
import Platform
import SystemKit
import TextKit

/// What `simulate` and `demo` share: simulated devices that run on the command's loop.
final class SimulationRunner {
  var home: SimulatedHome
  /// Shows what the devices hear and say.
  var narrate: (String) -> Void = { _ in }
  private let loop: EventLoop
  private var running: Simulation?
  private var isReady = false
  private var outcome: Result<Void, Failure>?
  private(set) var isInterrupted = false

  init(_ home: SimulatedHome, on loop: EventLoop) {
    self.home = home
    self.loop = loop
    loop.on(Signal.ending) { [self] _ in isInterrupted = true }
  }

  /// Whether the devices on the broker have stopped, for good or ill.
  var hasEnded: Bool { outcome != nil }

  /// Adds the devices that need no broker.
  func startServers(brickdPort: Int = 0, travelTime: Seconds) throws(Failure) {
    try listen { () throws(SystemError) in
      try home.addBrickd(port: brickdPort, travelTime: travelTime, on: loop, narrate: narrate)
      try home.addESPHome(travelTime: travelTime, on: loop, narrate: narrate)
      if ChildProcess.locate("curl") != nil { try home.addAgent(on: loop, narrate: narrate) }
    }
  }

  func startAdafruit(travelTime: Seconds) throws(Failure) {
    try listen { () throws(SystemError) in
      try home.addAdafruit(travelTime: travelTime, on: loop, narrate: narrate)
    }
  }

  /// Returns once the devices are on the broker, or a signal has come.
  func start(on broker: Broker, options: MosquittoOptions, timeout: Seconds) throws(Failure) {
    let place = Simulation.Broker(host: broker.url.host, port: broker.url.port, options: options)
    running = Simulation(home.devices, broker: place, timeout: timeout, on: loop) { [self] in
      switch $0 {
      case .ready: isReady = true
      case .received(let payload, let topic): narrate("got \(payload.quoted) on \(topic.escaped)")
      case .published(let payload, let topic): narrate("sent \(payload.quoted) to \(topic.escaped)")
      case .ended(nil): outcome = .success(())
      case .ended(let fault?): outcome = .failure(failure(for: fault, at: broker, options: options))
      }
    }
    loop.run { isReady || hasEnded || isInterrupted }
    try outcome?.get()
  }

  /// Clears the devices' topics.
  func stop() throws(Failure) {
    guard let running else { return }
    running.stop()
    loop.run { hasEnded }
    try outcome?.get()
  }

  private func listen(_ start: () throws(SystemError) -> Void) throws(Failure) {
    do { try start() } catch { throw Failure(.usage, "cannot listen on loopback: \(error)") }
  }

  private func failure(for fault: Simulation.Fault, at broker: Broker, options: MosquittoOptions)
    -> Failure
  {
    switch fault {
    case .topicInUse(let topic):
      Failure(
        .refused,
        "\(topic.escaped) already holds a value, so a real device may be using it;"
          + " choose other topics with --prefix, or with --id for a preset")
    case .topicRefused(let topic):
      Failure(.unreachable, Topic(topic).refusal(cause: nil))
    case .broker(let error): error.failure(at: broker, options: options, wasConnected: isReady)
    case .timedOut: Failure(.unreachable, "\(broker.url) did not answer in time")
    }
  }
}
