import GarageCore
import SystemKit
import TextKit

/// The states of some devices, read once.
package struct Snapshot {
  package let house: House
  package let statuses: [DeviceStatus]
  /// Why a device could not be asked, by its name.
  package let failures: [String: Failure]

  /// Why a device has no current state, with the exit code for that.
  package func failure(of status: DeviceStatus) -> Failure? {
    failures[status.name] ?? status.absence.map { Failure(.noState, $0) }
  }
}

extension Runtime {
  /// Reads all the devices, and shuts down. It connects unless a watcher knows enough. `withPast`
  /// also asks the watchers for how long each has been as it is.
  package func snapshot(
    _ needs: Reader.Needs = .init(), withPast: Bool = false, deadline: Seconds,
    done: @escaping (Snapshot) -> Void
  ) {
    let report = { [self] in
      monitor.advance()
      var failures: [String: Failure] = [:]
      for status in monitor.house.statuses where status.state.value == nil {
        failures[status.name] = monitor.failure(of: status.device)
      }
      events.post(Set(failures.values.map(\.message)).sorted().map(Event.readFailed))
      // A door may speak again while its last report is read back.
      shutDown { [self] in
        done(Snapshot(house: monitor.house, statuses: monitor.house.statuses, failures: failures))
      }
    }
    let finish = { [self] in
      reader.watchers.askForPast(
        of: withPast ? monitor.house.devices : [], deadline: deadline, done: report)
    }
    func connect() {
      monitor.start(deadline: deadline)
      reader.read(monitor.house.devices, needs, deadline: deadline, done: finish)
    }
    guard monitor.purpose == .read else { return connect() }
    reader.watchers.askInsteadOfBroker(deadline: deadline) { $0 ? finish() : connect() }
  }

  /// Connects, and waits until each device's status `isWanted`. `done` gets false at `deadline`,
  /// or the failure of the first connection. `firstLook` runs if the first read does not end it.
  /// `ripens` gives the uptime at which time alone may make a status wanted.
  package func wait(
    until isWanted: @escaping (DeviceStatus) -> Bool, ripens: ((DeviceStatus) -> Seconds?)? = nil,
    deadline: Seconds?,
    firstLook: @escaping () -> Void = {},
    done: @escaping (Result<Bool, Failure>) -> Void
  ) {
    let scheduler = workspace.system.scheduler
    let start = scheduler.uptime
    let first = deadline ?? start + Reader.defaultTimeout(for: [])
    func isAnswer(_ status: DeviceStatus) -> Bool {
      // An event from before we began is over.
      let isOver = status.origin.map { $0.updated?.uptime ?? -.infinity < start } ?? false
      return isWanted(status) && !(isOver && status.device.sensor?.isEvent == true)
    }
    monitor.start(deadline: first)
    let follow = { [self] () -> Void in
      let begun = scheduler.uptime
      if let failure = monitor.connections.first(where: \.hasGivenUp)?.failure {
        return done(.failure(failure))
      }
      var missing = Set(monitor.house.statuses.filter { !isAnswer($0) }.map(\.name))
      guard !missing.isEmpty else { return done(.success(true)) }
      firstLook()
      var subscription: EventQueue.Subscription?
      let finish = { (answer: Bool) in if subscription.take() != nil { done(.success(answer)) } }
      var reading: Cancellable?
      var timer: Cancellable?
      func awaitRipening(after time: Seconds) {
        guard let ripens else { return }
        timer?.cancel()
        let times = missing.compactMap(monitor.house.status(of:)).compactMap(ripens)
        guard let due = times.filter({ $0 + 0.001 > time }).min() else { return }
        timer = scheduler.at(due + 0.001) { [self] in
          let now = scheduler.uptime
          monitor.advance()
          missing = Set(monitor.house.statuses.filter { !isAnswer($0) }.map(\.name))
          missing.isEmpty ? finish(true) : awaitRipening(after: now)
        }
      }
      awaitRipening(after: begun)
      subscription = events.subscribe { [self] event, now in
        if case .connection(_, .up) = event {
          // A watcher may know better than what a new connection finds retained.
          reading?.cancel()
          let limit = now.uptime + Reader.defaultTimeout(for: [])
          reading = reader.read(monitor.house.devices, .init(.briefWait), deadline: limit) {
            if missing.isEmpty { finish(true) }
          }
        }
        guard let status = event.status else { return }
        if isAnswer(status) { missing.remove(status.name) } else { missing.insert(status.name) }
        if missing.isEmpty, status.origin != .retained || reading?.isActive != true { finish(true) }
        awaitRipening(after: now.uptime)
      }
      if let deadline { scheduler.at(deadline) { finish(false) } }
    }
    reader.read(monitor.house.devices, .init(.briefWait), deadline: first) { [self] in
      reader.watchers.askForPast(
        of: ripens == nil ? [] : monitor.house.devices, deadline: first, done: follow)
    }
  }
}
