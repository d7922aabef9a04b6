import GarageCore

/// One process at work: its links, events, observers and commands, and their one shutdown.
package final class Runtime {
  package let workspace: Workspace
  package let events: EventQueue
  package let monitor: Monitor
  package let reader: Reader
  package private(set) lazy var commands: CommandDispatcher = CommandDispatcher(
    monitor, reader, in: workspace)
  private var observers: [(observer: any Observer, subscription: EventQueue.Subscription)] = []
  let saver: ReadingSaver

  package init(
    _ devices: [Device], for purpose: MonitorMachine.Purpose, in workspace: Workspace,
    links: any LinkFactory
  ) {
    self.workspace = workspace
    events = EventQueue(on: workspace.system.scheduler)
    monitor = Monitor(devices, for: purpose, events: events, links: links, in: workspace)
    reader = Reader(monitor, in: workspace)
    saver = ReadingSaver(of: monitor, in: workspace)
    // It stops last, so that no state comes in after it has read the others back.
    if purpose != .probe { add(BeliefObserver(of: monitor, in: workspace)) }
    if purpose == .command || purpose == .watch { add(monitor.leases) }
    if purpose != .probe { add(saver) }
    add(ActionLogger(in: workspace))
    if purpose == .command, let store = workspace.history {
      add(HistoryRecorder(store, monitor, nil, in: workspace))
    }
    if let trace = workspace.diagnostics.trace { add(Tracer(of: monitor, trace)) }
  }

  /// Observers get each event in the order in which they were added, and stop in the opposite one.
  package func add(_ observer: any Observer) {
    observers.append((observer, events.subscribe(observer.handle, burstEnded: observer.burstEnded)))
  }

  /// Commands end first, as they may need their links to switch a buzzer off. Observers then have
  /// every outcome, and can still read the states.
  package func shutDown(done: @escaping () -> Void) {
    let sends = monitor.purpose == .command || monitor.purpose == .watch
    sends ? commands.drain { self.stopObservers(done: done) } : stopObservers(done: done)
  }

  private func stopObservers(done: @escaping () -> Void) {
    guard let observer = observers.popLast()?.observer else {
      monitor.close()
      return done()
    }
    observer.stop { self.stopObservers(done: done) }
  }
}
