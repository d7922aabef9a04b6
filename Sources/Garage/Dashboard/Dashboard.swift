import GarageCore
import GarageViews
import ImpAgent
import TerminalKit
import TextKit

/// The live screen of `watch`. Keys, events and time go in; frames and requests come out.
package struct Dashboard {
  /// What the dashboard wants done.
  package enum Request: Equatable {
    /// The user has confirmed this.
    case command(Device, DeviceCommand)
    /// Send nothing more for the device's commands, and stop waiting for them.
    case cancel(Device)
    case hold(Device, HoldTerm)
    /// A length of 0 wakes it.
    case snooze(RaisedAlert, for: Seconds)
    case reconnect(LinkID)
    case disconnect(LinkID)
    case clearLog
    case mailLog(to: String)
    /// Load a device's history, and hand it to `show`.
    case history(of: String, overLast: Seconds)
    case repaint
    case quit
  }

  package internal(set) var memory: Memory
  /// What the agents can be told.
  package var apps: AppCatalog = .builtIn
  var board = Board()
  var links: [LinkID: LinkState] = [:]
  var notices = Notices()
  var alerts: [RaisedAlert] = []
  var log = Scrollback<String>(capacity: 1000)
  var messages = Scrollback<MessageRecord>(capacity: 500)

  var dialog: Dialog?
  /// The pane that the arrows scroll; nil while they choose tiles.
  var focus: Pane?
  /// Whether the arrows move the chosen slider.
  var isSliding = false
  var slides: [Slide] = []
  var lastKey: (key: Key, time: Seconds)?
  /// The rows that each pane had in the last frame.
  var paneHeights: [Pane: Int] = [:]

  package init(_ memory: Memory = Memory()) {
    self.memory = memory
    board.isList = memory.isList
  }

  /// Sets the devices and screens, at the start and after a change of the config.
  package mutating func show(_ statuses: [DeviceStatus], on screens: [Screen]) {
    board.replace(statuses, screens: screens, preferring: memory.screen)
    let needed = Set(statuses.flatMap(\.device.links))
    links = links.filter { needed.contains($0.key) }
    slides.removeAll { board[$0.device.name]?.device != $0.device }
    isSliding = false
    withdrawStaleQuestion()
  }

  package mutating func handle(_ event: Event, at now: Instant) {
    if let warning = EventView.warning(in: event) { notify(warning, .warning, at: now) }
    switch event {
    case .state(let report):
      board[report.status.name]?.update(report.status)
      withdrawStaleQuestion()
    case .stuck(let status): board[status.name]?.update(status)
    case .connection(let link, let state):
      links[link] = state
      if state == .up { board.noteConnection(link, at: now) }
      withdrawStaleQuestion()
    case .alert(let notice):
      let isBad = notice.isUrgent || notice.kind == .rule
      let tone: Tone = isBad ? .bad : notice.kind == .clear ? .good : .warning
      notify(notice.line, tone, about: "alert \(notice.alert) \(notice.name)", at: now)
    case .received(let message) where message.topic.link.has(.brokered):
      record(MessageRecord(received: message, at: now))
    case .sent(let message) where message.topic.link.has(.brokered):
      record(MessageRecord(sent: message, at: now))
    case .prompt(let text): notify(text, .warning, at: now)
    default: break
    }
  }

  /// Shows a line at the bottom: for a while, or if it is bad or lasting, until it is dismissed.
  package mutating func notify(
    _ text: String, _ tone: Tone, about subject: String? = nil, isLasting: Bool = false,
    at now: Instant
  ) {
    notices.add(text, tone, about: subject, isLasting: isLasting, at: now)
  }

  /// Marks a tile as busy with a command.
  package mutating func began(_ activity: Activity, on name: String) {
    board[name]?.activity = activity
    board[name]?.outcome = nil
  }

  /// `isLast`: no later command to the device is under way.
  package mutating func ended(
    _ request: CommandRequest, with result: CommandResult, isLast: Bool, at now: Instant
  ) {
    let (device, tone) = (request.device, result.code == .done ? Tone.good : .bad)
    guard request.initiator != .scene else { return notify(result.message, tone, at: now) }
    if isLast { ended(on: device.name, with: result.code, at: now) }
    // A control's tile says enough, unless its last command failed.
    let isControl = device.kind == .switch || device.kind == .slider
    if !isControl || (isLast && tone == .bad) {
      notify(result.message, tone, about: device.name, at: now)
    }
  }

  package mutating func ended(on name: String, with code: ExitCode, at now: Instant) {
    board[name]?.outcome = (code, now)
    // The slider may have moved on since.
    if !slides.contains(where: { $0.device.name == name }) { board[name]?.activity = nil }
  }

  package mutating func showLog(_ lines: [String]) { log.replace(with: lines) }

  package mutating func record(_ message: MessageRecord) { messages.append(message) }

  /// Forgets what was about to be sent, since the user is no longer looking.
  package mutating func lookAway() {
    if case .question = dialog { dialog = nil }
    for slide in slides { board[slide.device.name]?.activity = nil }
    slides = []
  }

  /// The uptime at which `advance` has something to do.
  package var deadline: Seconds {
    min(slides.map(\.due).min() ?? .infinity, dialog?.question?.deadline ?? .infinity)
  }

  package mutating func advance(to now: Instant) -> [Request] {
    let due = slides.filter { $0.due <= now.uptime }
    slides.removeAll { $0.due <= now.uptime }
    var requests = due.map { Request.command($0.device, .control(.slide(to: $0.value))) }
    switch dialog?.question?.answer(at: now) {
    case .accepted(let request): (dialog, requests) = (nil, requests + [request])
    case .lapsed: dialog = nil
    case nil: break
    }
    return requests
  }

  func isConnected(_ tile: Tile) -> Bool {
    let parts = tile.device.scene?.devices ?? [tile.device]
    return parts.allSatisfy { $0.links.allSatisfy { links[$0] == .up } }
  }

  /// Why a tile's controls are disabled; nil if they work.
  func hindrance(of tile: Tile) -> String? {
    guard isConnected(tile) else { return "not connected" }
    let state = tile.status.state
    if state == .offline { return "offline" }
    return state.value == nil && !tile.device.sources.isEmpty ? "in an unknown state" : nil
  }

  /// A yes is for the door as it was when we asked.
  private mutating func withdrawStaleQuestion() {
    closeStaleMenu()
    guard let question = dialog?.question, let asked = question.subject else { return }
    if let tile = board[asked.name], tile.device == asked.device,
      tile.status.state == asked.state, hindrance(of: tile) == nil
    {
      return
    }
    dialog = nil
    notices.add(
      "\(asked.name) changed before you answered; nothing was sent", .warning, at: question.asked)
  }
}
