import GarageCore
import GarageRuntime
import GarageViews
import Platform

/// `watch` as lines on standard output.
final class EventPrinter: Observer {
  private let watcher: Watcher
  private let isJSON: Bool
  private let showsRepeats: Bool
  private var view: EventView
  private var output: [UInt8] = []
  /// The devices that have had a line, until the first look is over.
  private var mentioned: Set<String>? = []

  init(_ watcher: Watcher, isJSON: Bool, showsRepeats: Bool) {
    self.watcher = watcher
    self.isJSON = isJSON
    self.showsRepeats = showsRepeats
    view = EventView(isJSON: isJSON) { watcher.runtime.workspace.config.name(of: $0) }
  }

  func handle(_ event: Event, at now: Instant) {
    if case .state(let report) = event {
      guard watcher.shows(report.status.device), showsRepeats || !report.isRepeat || report.isEvent
      else { return }
      mentioned?.insert(report.status.name)
    }
    guard !isJSON, let warning = EventView.warning(in: event) else {
      return view.append(event, from: TimeFormatter(now: now), to: &output)
    }
    burstEnded()
    complain("warning: " + warning)
  }

  /// Gives a line to each device that the first look has not mentioned.
  func showTheSilent() {
    for status in watcher.runtime.monitor.house.statuses
    where watcher.shows(status.device) && !status.device.sources.isEmpty
      && mentioned?.contains(status.name) == false
    {
      view.append(.state(Report(status, previous: status.state)), from: .current, to: &output)
    }
    mentioned = nil
    burstEnded()
  }

  /// The reader must learn of the gap where it is, so this goes with the events.
  func showDropped(_ count: Int) {
    var line: [UInt8] = []
    view.append(.warning(OutputQueue.complaint(count)), from: .current, to: &line)
    Console.output.write(line)
  }

  /// One write for each burst, before the loop sleeps.
  func burstEnded() {
    if !output.isEmpty { Console.output.write(output) }
    output.removeAll(keepingCapacity: true)
  }

  func stop(done: @escaping () -> Void) {
    burstEnded()
    done()
  }
}
