import GarageCore
import TerminalKit
import TextKit

/// What each key does. `KeyGuide` says so to the user.
extension Dashboard {
  /// The same key again within this time is a held one. X11 waits 0.66 s before the first repeat.
  private static let repeatGap: Seconds = 0.7

  package mutating func press(_ key: Key, at now: Instant) -> [Request] {
    let isHeld = lastKey.map { $0.key == key && now.uptime - $0.time < Self.repeatGap } ?? false
    lastKey = (key, now.uptime)
    if key == .control("l") { return [.repaint] }
    if let dialog { return answer(dialog, with: key, isHeld: isHeld, at: now) }
    if let direction = Direction(key) {
      move(direction, at: now)
      return []
    }
    if changeView(with: key, at: now) { return [] }
    switch key {
    case .character("q"): return [.quit]
    case .character("+"), .character("="): slide(steps: 1, at: now)
    case .character("-"), .character("_"): slide(steps: -1, at: now)
    default: if !isHeld { return act(on: key, at: now) }
    }
    return []
  }

  private mutating func act(on key: Key, at now: Instant) -> [Request] {
    switch key {
    case .enter, .character(" "): return activate(at: now)
    case .character("o"): return command(.open, at: now)
    case .character("c"): return command(.close, at: now)
    case .character("s"): return command(.stop, at: now)
    case .character("x"): return board.selected.map { [.cancel($0.device)] } ?? []
    case .character("r"): return connect(links.filter { $0.value != .up }.keys)
    case .character("d"): return isDisconnected ? connect(links.keys) : disconnect(links.keys)
    case .character("D"): return toggleOwnLinks()
    case .character("H"): return openHistory()
    case .character("K"): return toggleHold(at: now)
    case .character("A"): dialog = .alerts(chosen: 0)
    case .character("E"): dialog = .mailAddress(TextField(memory.mailAddress))
    case .character("C"):
      let detail = "Its entries cannot be brought back."
      dialog = .question(Question("Clear the log?", detail: detail, .clearLog, about: nil, at: now))
    default: break
    }
    return []
  }

  /// Whether no link is up, nor going to be tried.
  var isDisconnected: Bool {
    links.values.allSatisfy { if case .down(_, retry: nil) = $0 { true } else { false } }
  }

  private mutating func answer(_ dialog: Dialog, with key: Key, isHeld: Bool, at now: Instant)
    -> [Request]
  {
    switch (dialog, key) {
    case (.agent(let menu), _): return use(menu, with: key, isHeld: isHeld, at: now)
    case (.history(let page), _): return use(page, with: key)
    case (.alerts(let place), _):
      if isHeld, Direction(key) == nil { break }
      return chooseAlert(from: place, with: key, at: now)
    case (.question(var question), _):
      self.dialog = question.hear(key, at: now) ? .question(question) : nil
    case (.mailAddress(let field), .enter):
      self.dialog = nil
      memory.mailAddress = field.text.trimmed()
      return memory.mailAddress.isEmpty ? [] : [.mailLog(to: memory.mailAddress)]
    case (.help(let first), _):
      let last = KeyGuide.all.count - 1
      self.dialog = Direction(key).map { .help(from: min(max(0, first + $0.rows(page: 5)), last)) }
    case (.search(var field), _):
      field.edit(with: key)
      self.dialog = key == .enter || key == .escape ? nil : .search(field)
      board.search = key == .escape ? "" : field.text
      if case .character = key { break }
      if let direction = Direction(key) { move(direction, at: now) }
    case (_, .escape): self.dialog = nil
    case (.mailAddress(var field), _):
      field.edit(with: key)
      self.dialog = .mailAddress(field)
    }
    return []
  }

  /// Returns whether `key` is one of those that change only what is shown.
  private mutating func changeView(with key: Key, at now: Instant) -> Bool {
    switch key {
    case .character("?"): dialog = .help(from: 0)
    case .tab: step(by: 1)
    case .backTab: step(by: -1)
    case .character(let digit) where digit.isASCII && digit.isNumber:
      turn(to: (digit.wholeNumberValue ?? 0) - 1)
    case .character("/"): (dialog, focus) = (.search(TextField(board.search)), nil)
    case .character("v"):
      memory.isList.toggle()
      board.isList = memory.isList
    case .character("L"): toggle(.log)
    case .character("M"): toggle(.messages)
    case .character("p"):
      let order: [Pane?] = [nil] + memory.shownPanes
      focus = order[((order.firstIndex(of: focus) ?? 0) + 1) % order.count]
    case .escape:
      if focus == nil { board.search = "" }
      focus = nil
      notices.dismiss()
    case .paste: notify("Pasted text is ignored", .plain, at: now)
    default: return false
    }
    isSliding = false
    return true
  }

  /// To the next screen; or the next tile, if there is only one screen.
  private mutating func step(by distance: Int) {
    let count = board.screens.count
    guard count > 1 else { return board.move(across: distance) }
    turn(to: (board.screen + distance + count) % count)
  }

  private mutating func turn(to screen: Int) {
    guard board.screens.count > 1, board.screens.indices.contains(screen) else { return }
    board.turn(to: screen)
    (memory.screen, focus) = (board.screens[screen].name, nil)
  }

  private mutating func toggle(_ pane: Pane) {
    memory.panes.formSymmetricDifference([pane])
    if focus == pane { focus = nil }
  }

  private mutating func move(_ direction: Direction, at now: Instant) {
    if let focus {
      let height = paneHeights[focus] ?? 1
      let back = -direction.rows(page: height)
      switch focus {
      case .log: log.scroll(back: back)
      case .messages: messages.scroll(back: back, keeping: height)
      }
    } else if isSliding {
      slide(direction, at: now)
    } else if direction == .left || direction == .right {
      board.move(across: direction == .left ? -1 : 1)
    } else {
      board.move(rows: direction.rows(page: board.grid.visibleRows))
    }
  }
}
