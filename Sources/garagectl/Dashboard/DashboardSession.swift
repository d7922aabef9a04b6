import GarageCore
import GarageDashboard
import GarageRuntime
import GarageViews
import Platform
import TerminalKit
import TextKit

/// `watch` on a terminal. It feeds the dashboard, and does what the dashboard asks.
final class DashboardSession {
  private let watcher: Watcher
  private let hasNames: Bool
  private var dashboard: Dashboard
  private var memory: MemoryFile
  private var display: Display?
  private var timer: (due: Seconds, registration: EventLoop.Registration)?
  private var shownLog: File.Info??
  private lazy var desk = OrderDesk(on: monitor) { [unowned self] in show($0) }

  private var monitor: Monitor { watcher.monitor }
  private var workspace: Workspace { monitor.workspace }

  /// `screen` is the one to start on. With `hasNames`, the user chose the tiles instead.
  init(_ watcher: Watcher, screen: String?, hasNames: Bool, _ capabilities: Capabilities) {
    self.watcher = watcher
    self.hasNames = hasNames
    memory = MemoryFile(in: watcher.monitor.workspace.paths)
    var start = memory.saved
    start.screen = screen ?? start.screen
    dashboard = Dashboard(start)
    showDevices()
    for warning in workspace.config.warnings { notify(warning.text, .warning) }
    display = Display(
      on: workspace.loop, hasColour: capabilities.hasColour,
      picture: { [unowned self] size in
        readLog()
        return dashboard.frame(size, isASCII: !capabilities.hasUnicode, from: .current)
      }, handle: { [unowned self] in react(to: $0) })
    listen()
  }

  func notify(_ text: String, _ tone: Tone, isLasting: Bool = false) {
    dashboard.notify(text, tone, isLasting: isLasting, at: .now)
    display?.setNeedsFrame()
  }

  /// Gives the terminal back, and says there what became of the orders that were under way.
  func finish() {
    timer?.registration.cancel()
    display?.close()
    display = nil
    desk.finish()
  }

  private func listen() {
    monitor.startsDisconnected = { [self] in dashboard.keepsAway(from: $0) }
    let warn = workspace.warn
    workspace.warn = { [self] in display == nil ? warn($0) : notify($0, .warning) }
    monitor.events.listen { [self] event in
      if case .state(let report) = event, report.status.device.kind == .agent { readApps() }
      dashboard.handle(event, at: .now)
      display?.setNeedsFrame()
    }
    monitor.traffic.listen { [self] traffic in
      switch traffic {
      case .received(let message) where message.topic.link == .broker:
        dashboard.record(MessageRecord(received: message, at: .now))
      case .sent(let message) where message.topic.link == .broker:
        dashboard.record(MessageRecord(sent: message, at: .now))
      default: return
      }
      if dashboard.memory.panes.contains(.messages) { display?.setNeedsFrame() }
    }
    workspace.userCheckGate.prompts.listen { [self] in notify($0, .warning) }
    watcher.reloads.listen { [self] _ in showDevices() }
    // Other processes write to the log too.
    workspace.loop.every(EventLoop.tick) { [self] in if readLog() { display?.setNeedsFrame() } }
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

  private func readApps() { dashboard.apps = (try? workspace.file.apps()) ?? dashboard.apps }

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

  private func react(to event: Display.Event) {
    switch event {
    case .key(let key): perform(dashboard.press(key, at: .now))
    case .suspended: dashboard.lookAway()
    case .hungUp: watcher.stop()
    }
  }

  private func perform(_ requests: [Dashboard.Request]) {
    for request in requests {
      do { try perform(request) } catch { notify(error.message, .bad) }
    }
    memory.save(dashboard.memory)
    display?.setNeedsFrame()
    guard dashboard.deadline != timer?.due ?? .infinity else { return }
    timer?.registration.cancel()
    let registration = workspace.loop.at(dashboard.deadline) { [self] in
      timer = nil
      perform(dashboard.advance(to: .now))
    }
    timer = (dashboard.deadline, registration)
  }

  private func perform(_ request: Dashboard.Request) throws(Failure) {
    switch request {
    case .door(let door, let order): try desk.move(door, order)
    case .control(let device, let order): desk.control(device, order)
    case .agent(let device, let order): try desk.instruct(device, order)
    case .scene(let scene): desk.run(scene: scene)
    case .cancel(let device): desk.cancel(device)
    case .reconnect(let link): monitor.reconnect(link)
    case .disconnect(let link): monitor.disconnect(link)
    case .clearLog: try workspace.log.clear(timeout: 1)
    case .mailLog(let address): try mailLog(to: address)
    case .repaint: display?.repaint()
    case .quit: watcher.stop()
    }
  }

  private func mailLog(to address: String) throws(Failure) {
    LogFile.mail(try workspace.log.lines(), to: address, on: workspace.loop) { [self] in
      switch $0 {
      case .success(let message): notify(message, .good)
      case .failure(let failure): notify(failure.message, .bad)
      }
    }
  }

  private func show(_ news: OrderDesk.News) {
    switch news {
    case .progress(let device, let activity): dashboard.began(activity, on: device.name)
    case .step(let result): report(result)
    case .ended(let device, let result, let isLast):
      if isLast { dashboard.ended(on: device.name, with: result.code, at: .now) }
      // A control's tile says enough, unless its last order failed.
      let isControl = device.kind == .switch || device.kind == .slider
      if !isControl || (isLast && result.code != .done) { report(result, about: device.name) }
    }
    display?.setNeedsFrame()
  }

  private func report(_ result: CommandResult, about subject: String? = nil) {
    guard display != nil else { return DoorVerbs.show(result) }
    dashboard.notify(result.message, result.code == .done ? .good : .bad, about: subject, at: .now)
  }
}
