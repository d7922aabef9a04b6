import GarageCore
import GarageRuntime
import GarageViews
import Platform

/// `watch` as lines on standard output.
final class EventPrinter: Observer {
  private let watcher: Watcher
  private let style: EventView.Style
  private let showsRepeats: Bool
  private var view: EventView
  private var output: [UInt8] = []
  /// The devices that have had a line, until the first look is over.
  private var mentioned: Set<String>? = []
  /// With a format, each device's latest line.
  private var lastLines: [String: String] = [:]
  /// Why each link is down, as last said, so that its retries say nothing.
  private var faults: [LinkID: String] = [:]

  init(_ watcher: Watcher, _ style: EventView.Style, showsRepeats: Bool) {
    self.watcher = watcher
    self.style = style
    self.showsRepeats = showsRepeats
    view = EventView(style) { watcher.runtime.workspace.config.name(of: $0) }
  }

  func handle(_ event: Event, at now: Instant) {
    guard watcher.shows(event) else { return }
    if case .state(let report) = event {
      guard watcher.shows(report.status.device),
        isNews(report, at: now) || showsRepeats || report.isEvent
      else { return }
      mentioned?.insert(report.status.name)
    }
    guard let warning = warning(in: event) else {
      return view.append(event, from: TimeFormatter(now: now), to: &output)
    }
    burstEnded()
    complain("warning: " + warning)
  }

  /// A format may show more than the state, such as an obstruction, or less.
  private func isNews(_ report: Report, at now: Instant) -> Bool {
    guard case .format(let format) = style else { return !report.isRepeat }
    let line = format.line(for: report.status, from: TimeFormatter(now: now))
    return lastLines.updateValue(line, forKey: report.status.name) != line
  }

  /// What goes to standard error, since the style has no line for it.
  private func warning(in event: Event) -> String? {
    switch (style, event) {
    case (.json, _): return nil
    case (.format, .connection(let link, .down(let reason, _))):
      return faults.updateValue(reason, forKey: link) == reason ? nil : reason
    case (.format, .connection(let link, .up)):
      faults[link] = nil
      return nil
    default: return EventView.warning(in: event)
    }
  }

  /// Gives a line to each device that the first look has not mentioned.
  func showTheSilent() {
    for status in watcher.runtime.monitor.house.statuses
    where watcher.shows(status.device) && !status.device.sources.isEmpty
      && mentioned?.contains(status.name) == false
    {
      let report = Report(status, previous: status.state)
      _ = isNews(report, at: .now)
      view.append(.state(report), from: .current, to: &output)
    }
    mentioned = nil
    burstEnded()
  }

  /// The reader must learn of the gap where it is, so this goes with the events.
  func showDropped(_ count: Int) {
    if case .format = style { return showCurrent(after: count) }
    var line: [UInt8] = []
    view.append(.warning(OutputQueue.complaint(count)), from: .current, to: &line)
    Console.output.write(line)
  }

  /// A status bar that has missed lines would go on showing an old state.
  private func showCurrent(after dropped: Int) {
    complain("warning: " + OutputQueue.complaint(dropped))
    mentioned = []
    showTheSilent()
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
