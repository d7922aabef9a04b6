import GarageCore
import GarageDashboard
import GarageRuntime
import GarageViews
import Platform
import SystemKit
import TerminalKit
import TextKit

/// `watch` on a terminal. It feeds the dashboard, and does what the dashboard asks.
final class DashboardSession: Observer {
  /// The links are up and the states known, so nothing should take long.
  private static let options = CommandOptions(timeout: 5)

  private let watcher: Watcher
  private let hasNames: Bool
  private let loop: EventLoop
  private let quit: () -> Void
  private var dashboard: Dashboard
  private var memory: MemoryFile
  private var display: Display?
  @AutoCancel private var timer: Cancellable?
  @AutoCancel private var progressTimer: Cancellable?
  private var shownLog: FileInfo??

  private var monitor: Monitor { watcher.runtime.monitor }
  private var workspace: Workspace { watcher.runtime.workspace }
  private var commands: CommandDispatcher { watcher.runtime.commands }

  /// `screen` is the one to start on. With `hasNames`, the user chose the tiles instead.
  init(
    _ watcher: Watcher, screen: String?, hasNames: Bool, _ capabilities: Capabilities,
    on loop: EventLoop,
    quit: @escaping () -> Void
  ) {
    self.watcher = watcher
    self.hasNames = hasNames
    self.loop = loop
    self.quit = quit
    memory = MemoryFile(in: watcher.runtime.workspace.paths)
    var start = memory.saved
    start.screen = screen ?? start.screen
    dashboard = Dashboard(start)
    showDevices()
    for warning in workspace.config.warnings { notify(warning.text, .warning) }
    display = Display(
      on: loop, hasColour: capabilities.hasColour,
      picture: { [unowned self] size in
        readLog()
        markTiles()
        return dashboard.frame(size, isASCII: !capabilities.hasUnicode, from: .current)
      }, handle: { [unowned self] in react(to: $0) })
    monitor.staysDown = { [self] in dashboard.keepsAway(from: $0) }
    let warn = workspace.diagnostics.warn
    workspace.diagnostics.warn = { [self] in display == nil ? warn($0) : notify($0, .warning) }
    // Other processes write to the log too.
    loop.every(.tick) { [self] in if readLog() { display?.setNeedsFrame() } }
    watcher.runtime.add(self)
    workspace.loadRecentNumbers(count: Dashboard.graphLength) { [self] in
      dashboard.prefill($0)
      display?.setNeedsFrame()
    }
  }

  func notify(_ text: String, _ tone: Tone, isLasting: Bool = false) {
    dashboard.notify(text, tone, isLasting: isLasting, at: .now)
    display?.setNeedsFrame()
  }

  /// Gives the terminal back. The outcomes of commands that are under way are then printed there.
  func leaveScreen() {
    timer = nil
    display.take()?.close()
  }

  func handle(_ event: Event, at now: Instant) {
    guard watcher.shows(event) else { return }
    switch event {
    case .received, .sent:
      dashboard.handle(event, at: now)
      if dashboard.memory.panes.contains(.messages) { display?.setNeedsFrame() }
      return
    case .state(let report) where report.status.device.kind == .agent: readApps()
    case .reloaded: showDevices()
    case .command(_, .started): showProgress()
    case .command(let request, .ended(let result)):
      guard display != nil else { return result.show() }
      let isLast = !commands.progress.contains { $0.request.device.name == request.device.name }
      dashboard.ended(request, with: result, isLast: isLast, at: now)
    default: break
    }
    dashboard.handle(event, at: now)
    display?.setNeedsFrame()
  }

  private func showDevices() {
    let statuses = monitor.house.statuses
    var screens = hasNames ? [] : workspace.config.screens
    if screens.isEmpty {
      screens = [Screen("", tiles: statuses.filter { watcher.shows($0.device) }.map(\.name))]
    }
    if statuses.contains(where: { $0.device.kind == .agent }) { readApps() }
    dashboard.show(statuses, on: screens)
    display?.setNeedsFrame()
  }

  private func markTiles() {
    var seen: Set<String> = []
    let raised = workspace.config.alerts.filter {
      watcher.raisedAlerts(about: $0.device).contains($0.name) && seen.insert($0.id).inserted
    }
    let alerts = raised.map {
      RaisedAlert($0.name, about: $0.device, snoozeEnd: watcher.snoozeEnd(of: $0))
    }
    dashboard.mark(alerts) { name in
      watcher.holds[name].map(DoorPlan.held) ?? watcher.closingTime(of: name).map(DoorPlan.closes)
    }
  }

  private func readApps() { dashboard.apps = (try? workspace.file.apps.apps()) ?? dashboard.apps }

  /// Returns whether the pane has changed.
  @discardableResult
  private func readLog() -> Bool {
    guard dashboard.memory.panes.contains(.log) else { return false }
    let info = File.info(workspace.log.path)
    guard shownLog != .some(info) else { return false }
    shownLog = info
    do { dashboard.showLog(try workspace.log.lines()) } catch { dashboard.showLog([error.message]) }
    return true
  }

  private func react(to event: Display.Input) {
    switch event {
    case .key(let key): perform(dashboard.press(key, at: .now))
    case .suspended: dashboard.lookAway()
    case .hungUp: quit()
    }
  }

  private func perform(_ requests: [Dashboard.Request]) {
    for request in requests {
      do { try perform(request) } catch { notify(error.message, .bad) }
    }
    memory.save(dashboard.memory)
    display?.setNeedsFrame()
    timer = loop.at(dashboard.deadline) { [self] in perform(dashboard.advance(to: .now)) }
  }

  private func perform(_ request: Dashboard.Request) throws(Failure) {
    switch request {
    case .command(let device, let command):
      try commands.submit([CommandRequest(command, to: device, Self.options, by: .dashboard)])
    case .cancel(let device): commands.interrupt(device.name)
    case .hold(let door, let term):
      notify(try watcher.holds.set(term, on: door, by: "the dashboard"), .good)
    case .snooze(let alert, let length):
      let rules = workspace.config.alerts.filter {
        ($0.name, $0.device) == (alert.name, alert.device)
      }
      notify(try workspace.snooze(rules, for: length), .good)
      watcher.readSnoozes()
    case .reconnect(let link): monitor.reconnect(link)
    case .disconnect(let link): monitor.disconnect(link)
    case .clearLog: try workspace.log.clear(timeout: 1)
    case .mailLog(let address):
      workspace.log.mail(try workspace.log.lines(), to: address) { [self] in
        do throws(Failure) { notify(try $0.get(), .good) } catch { notify(error.message, .bad) }
      }
    case .history(let name, let length):
      workspace.loadHistory(of: name, overLast: length) { [self] in
        do throws(Failure) { dashboard.show(try $0.get()) } catch {
          dashboard.closeHistory()
          notify(error.message, .bad)
        }
        display?.setNeedsFrame()
      }
    case .repaint: display?.repaint()
    case .quit: quit()
    }
  }

  private func showProgress() {
    progressTimer = commands.progress.isEmpty ? nil : loop.after(0.2, showProgress)
    for (request, progress) in commands.progress {
      // A control's tile shows the value that it was given instead.
      if case .control = request.command { continue }
      let busy = Activity.busy(progress.isWarning ? "warning" : "waiting", until: progress.end)
      dashboard.began(progress.step.map(Activity.step) ?? busy, on: request.device.name)
      display?.setNeedsFrame()
    }
  }
}
