import GarageCore
import TextKit

/// The states of some devices, read once.
package struct Snapshot {
  package let statuses: [DeviceStatus]
  /// Why a device could not be asked, by its name.
  package fileprivate(set) var failures: [String: Failure] = [:]

  /// Why a device has no current state, with the exit code for that.
  package func failure(of status: DeviceStatus) -> Failure? {
    failures[status.name] ?? status.absence.map { Failure(.noState, $0) }
  }
}

extension Runtime {
  /// Reads all the devices, and shuts down. It connects unless a watcher knows enough.
  package func snapshot(
    _ needs: Reader.Needs = .init(), deadline: Seconds, done: @escaping (Snapshot) -> Void
  ) {
    let finish = { [self] in
      monitor.advance()
      var snapshot = Snapshot(statuses: monitor.house.statuses)
      for status in snapshot.statuses where status.state.value == nil {
        snapshot.failures[status.name] = monitor.failure(of: status.device)
      }
      events.post(Set(snapshot.failures.values.map(\.message)).sorted().map(Event.readFailed))
      shutDown { done(snapshot) }
    }
    func connect() {
      monitor.start(deadline: deadline)
      reader.read(monitor.house.devices, needs, deadline: deadline, done: finish)
    }
    guard monitor.purpose == .read else { return connect() }
    reader.watchers.askInsteadOfBroker(deadline: deadline) { $0 ? finish() : connect() }
  }

  /// Connects, and waits until the one device's status `isWanted`. `done` gets false at `deadline`,
  /// or the failure of the first connection.
  package func wait(
    until isWanted: @escaping (DeviceStatus) -> Bool, deadline: Seconds?,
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
    reader.read(monitor.house.devices, .init(.briefWait), deadline: first) { [self] in
      if let failure = monitor.connections.first(where: \.hasGivenUp)?.failure {
        return done(.failure(failure))
      }
      guard !monitor.house.statuses.contains(where: isAnswer) else { return done(.success(true)) }
      var subscription: EventQueue.Subscription?
      let finish = { (answer: Bool) in if subscription.take() != nil { done(.success(answer)) } }
      subscription = events.subscribe { event, _ in
        if case .state(let report) = event, isAnswer(report.status) { finish(true) }
      }
      if let deadline { scheduler.at(deadline) { finish(false) } }
    }
  }
}
