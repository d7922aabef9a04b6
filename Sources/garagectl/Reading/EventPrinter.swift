import GarageCore
import GarageRuntime
import GarageViews
import Platform

/// `watch` as lines on standard output.
final class EventPrinter {
  private let watcher: Watcher
  private let isJSON: Bool
  private var view: EventView
  private var output: [UInt8] = []

  init(_ watcher: Watcher, isJSON: Bool, showsRepeats: Bool) {
    let monitor = watcher.monitor
    self.watcher = watcher
    self.isJSON = isJSON
    view = EventView(isJSON: isJSON, linkName: monitor.workspace.name(of:))
    var mentioned: Set<String>? = []
    monitor.events.listen { [self] event in
      if case .state(let report) = event {
        guard watcher.shows(report.status.device), showsRepeats || !report.isRepeat else { return }
        mentioned?.insert(report.status.name)
      }
      print(event)
    }
    // One write for each burst, before the loop sleeps.
    monitor.lulls.listen { [self] in flush() }
    watcher.afterFirstLook { [self] in
      for status in monitor.house.statuses
      where watcher.shows(status.device) && !status.device.sources.isEmpty
        && mentioned?.contains(status.name) == false
      {
        print(.state(Report(status, previous: status.state)))
      }
      mentioned = nil
      flush()
    }
  }

  func flush() {
    guard !output.isEmpty else { return }
    if !Console.output.write(output) { watcher.stop() }
    output.removeAll(keepingCapacity: true)
  }

  private func print(_ event: Event) {
    guard !isJSON, let warning = EventView.warning(in: event) else {
      return view.append(event, from: .current, to: &output)
    }
    flush()
    watcher.monitor.workspace.warn(warning)
  }
}
