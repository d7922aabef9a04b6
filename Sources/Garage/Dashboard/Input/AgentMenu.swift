import GarageCore
import ImpAgent
import TerminalKit

/// An agent's controls, and then its actions, as a list to choose from.
struct AgentMenu {
  let device: Device
  let app: AgentApp
  private(set) var selection = 0
  /// The chosen number, which is sent only on Enter: each command is a request to the cloud.
  private(set) var draft: Int?

  init(_ device: Device, app: AgentApp) {
    self.device = device
    self.app = app
  }

  var names: [String] { app.controls.map(\.name) + app.actions.map(\.name) }
  var control: AgentApp.Control? { app.controls.dropFirst(selection).first }
  var action: AgentApp.Action? {
    control == nil ? app.actions[selection - app.controls.count] : nil
  }

  mutating func move(_ direction: Direction, from values: [String: String]) {
    guard direction == .left || direction == .right else {
      selection = min(max(0, selection + direction.rows(page: 5)), names.count - 1)
      draft = nil
      return
    }
    guard let control, case .whole(let range, _) = control.values else { return }
    let current = draft ?? values[control.name].flatMap { Int($0) } ?? range.lowerBound
    let held = min(max(current, range.lowerBound), range.upperBound)
    draft =
      direction == .left
      ? held - (held > range.lowerBound ? 1 : 0) : held + (held < range.upperBound ? 1 : 0)
  }

  /// What Enter asks for.
  func command(from values: [String: String]) -> AgentCommand? {
    guard let control else { return action.map { AgentCommand($0.name) } }
    guard case .onOff = control.values else {
      return draft.map { AgentCommand(control.name, value: String($0)) }
    }
    return AgentCommand(control.name, value: values[control.name] == "on" ? "off" : "on")
  }
}

extension Dashboard {
  func app(of device: Device) -> AgentApp? { device.agent?.app.flatMap { apps[$0] } }

  mutating func openMenu(of tile: Tile, at now: Instant) {
    guard let app = app(of: tile.device), app.controls.count + app.actions.count > 0 else {
      let advice = "try `garagectl agent info \(tile.device.name)`"
      return notify("\(tile.title) has no known controls; \(advice)", .warning, at: now)
    }
    dialog = .agent(AgentMenu(tile.device, app: app))
  }

  mutating func use(_ menu: AgentMenu, with key: Key, isHeld: Bool, at now: Instant) -> [Request] {
    guard let tile = board[menu.device.name], key != .escape, key != .character("q") else {
      dialog = nil
      return []
    }
    if let direction = Direction(key) {
      var menu = menu
      menu.move(direction, from: tile.status.controls)
      dialog = .agent(menu)
    }
    guard key == .enter, !isHeld, tile.activity == nil,
      var command = menu.command(from: tile.status.controls)
    else { return [] }
    dialog = nil
    guard let action = menu.action, action.wipesSettings else {
      return [.command(menu.device, .agent(command))]
    }
    command.mayWipe = true
    dialog = .question(
      Question(
        "Run \(action.name) on \(tile.title)?", detail: "This wipes its settings.",
        .command(menu.device, .agent(command)), about: tile.status, at: now))
    return []
  }

  /// Controls show only while a status vouches for them.
  mutating func closeStaleMenu() {
    guard case .agent(let menu) = dialog else { return }
    if let tile = board[menu.device.name], tile.device == menu.device, hindrance(of: tile) == nil {
      return
    }
    dialog = nil
  }
}
