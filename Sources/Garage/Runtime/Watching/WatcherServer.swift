import GarageCore
import JSON
import SystemKit
import TextKit

/// A watcher's end of its socket. Only the leader serves.
final class WatcherServer: Observer {
  private static let timeout: Seconds = 5

  private let monitor: Monitor
  private let leadership: Leadership
  private let recorder: HistoryRecorder?
  private let workspace: Workspace
  private let scheduler: any Scheduler
  private var place: (path: String, term: Int)?
  @AutoCancel private var listener: Cancellable?
  @AutoCancel private var ticks: Cancellable?

  init(
    _ monitor: Monitor, _ leadership: Leadership, _ recorder: HistoryRecorder?,
    in workspace: Workspace
  ) {
    self.recorder = recorder
    self.monitor = monitor
    self.leadership = leadership
    self.workspace = workspace
    scheduler = workspace.system.scheduler
    ticks = scheduler.every(.tick, listen)
    listen()
  }

  func handle(_ event: Event, at now: Instant) {
    if case .reloaded = event, workspace.watcherSocket != place?.path { withdraw() }
  }

  func stop(done: @escaping () -> Void) {
    ticks = nil
    withdraw()
    done()
  }

  private func withdraw() {
    listener = nil
    if let path = place.take()?.path, leadership.holdsLock { workspace.system.files.remove(path) }
  }

  private func listen() {
    let term = leadership.term
    guard term != place?.term else { return }
    (listener, place) = (nil, nil)
    guard let term else { return }
    do throws(SystemError) {
      let path = workspace.watcherSocket
      listener = try workspace.system.network.listen(onSocket: path, accepted: serve)
      place = (path, term)
    } catch {
      workspace.diagnostics.warn(of: error, in: workspace.paths)
    }
  }

  private func serve(_ stream: any Stream) {
    stream.readJSON(timeout: Self.timeout, on: scheduler) { [self] question in
      guard question?["version"]?.int == Workspace.questionVersion,
        let keys = question?["keys"]?.array?.compactMap(\.string)
      else { return stream.close() }
      if question?["save"] == true, let recorder {
        return recorder.flush {
          stream.send(line: ["saved": .bool($0)])
          stream.closeWhenSent()
        }
      }
      let wanted = Set(keys)
      let asked = monitor.house.devices.filter { device in
        wanted.contains(workspace.key(of: device))
          && device.sensingLinks.allSatisfy { monitor[$0]?.state == .up }
      }
      let links = Set(asked.flatMap(\.sensingLinks))
      let limit = scheduler.after(Self.timeout) { stream.close() }
      // A slow answer is the asker's to give up on: it must not cost the watcher its link.
      monitor.check(asked.map(\.name), on: links, timeout: nil) { [self] _ in
        limit.cancel()
        monitor.advance()
        let withPast = question?["past"]?.bool == true
        let answers = Dictionary(grouping: asked, by: workspace.key(of:)).map { key, devices in
          JSONMember(key, .array(devices.compactMap { reading(of: $0, withPast: withPast) }))
        }
        stream.send(line: .object(answers))
        stream.closeWhenSent()
      }
    }
  }

  private func reading(of device: Device, withPast: Bool) -> JSONValue? {
    // A door that can be asked knows better than we do, if we may have missed its last report.
    let mayBeOld =
      device.kind == .door && device.request != nil
      && monitor.house.mayHaveMissedReport(of: device.name)
    guard monitor.house.status(of: device.name)?.device == device, !mayBeOld,
      var reading = monitor.house.sharedReading(of: device.name, at: scheduler.now)
    else { return nil }
    if withPast { reading.past = monitor.house.past(of: device.name) }
    return reading.json(coder: scheduler.coder)
  }
}
