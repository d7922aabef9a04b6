import TerminalKit

/// The keys, as the footer and the help name them.
enum KeyGuide {
  typealias Hint = (key: String, effect: String)

  static let all: [Hint] = [
    ("←↓↑→ hjkl", "choose a tile"),
    ("PgUp PgDn", "page; Home, End"),
    ("Enter", "use the tile"),
    ("o c s", "open, close, stop a door"),
    ("x", "cancel the tile's command"),
    ("K", "hold a door, or let go"),
    ("A", "raised alerts"),
    ("+ -", "move a slider"),
    ("H", "the tile's history"),
    ("Tab 1-9", "change screen"),
    ("v /", "list or tiles, search"),
    ("L M", "log, MQTT messages"),
    ("p", "scroll a pane, or leave"),
    ("C E", "clear, mail the log"),
    ("r", "retry now"),
    ("d", "disconnect, connect"),
    ("D", "the same, for one device"),
    ("Esc", "dismiss, go back"),
    ("Ctrl-L", "redraw"),
    ("Ctrl-Z", "suspend"),
    ("q", "quit"),
  ]

  /// As many hints as fit, and always the way to the others.
  static func line(of hints: [Hint], width: Int) -> Line {
    let last = line(of: ("?", "keys"))
    var result = Line()
    for hint in hints.map(line(of:)) {
      guard result.columns + hint.columns + 2 + last.columns <= width else { break }
      result += hint + Line("  ")
    }
    return result + last
  }

  static func line(of hint: Hint) -> Line {
    Line(hint.key, Style(.cyan, .bold)) + Line(" " + hint.effect, .faint)
  }
}

extension Dashboard {
  /// The keys that matter now, the most useful first.
  var hints: [KeyGuide.Hint] {
    if isSliding { return [("←→", "step"), ("↓↑", "jump"), ("Enter", "done")] }
    if let focus {
      let own: [KeyGuide.Hint] = focus == .log ? [("C", "clear"), ("E", "mail")] : []
      return [("↓↑", "scroll"), ("Esc", "back")] + own
    }
    var hints = board.selected.flatMap { hindrance(of: $0) == nil ? $0.hints : nil } ?? []
    if !ownLinks.isEmpty {
      hints.append(("D", ownLinks.contains(where: keepsAway) ? "connect it" : "disconnect it"))
    }
    if board.selected?.step != nil { hints = [("x", "cancel")] }
    if case .busy = board.selected?.activity { hints.append(("x", "cancel")) }
    if case .held? = board.selected?.plan { hints.append(("K", "let go")) }
    if case .closes? = board.selected?.plan, board.selected?.needsAttention == true {
      hints.append(("K", "hold"))
    }
    if !alerts.isEmpty { hints.append(("A", "alerts")) }
    if links.values.contains(where: { $0 != .up }) {
      hints.append(isDisconnected ? ("d", "connect") : ("r", "retry now"))
    }
    if board.screens.count > 1 { hints.append(("Tab", "screen")) }
    if !memory.panes.isEmpty { hints.append(("p", "scroll pane")) }
    if !board.search.isEmpty { hints.append(("Esc", "end the search")) }
    if board.isList || board.grid.rows.count > board.grid.visibleRows {
      hints += [("v", board.isList ? "tiles" : "list"), ("/", "search")]
    }
    return hints + [("L", "log"), ("M", "messages"), ("H", "history"), ("q", "quit")]
  }
}

extension Tile {
  fileprivate var hints: [KeyGuide.Hint] {
    switch device.kind {
    case .door where device.commandTopic != nil:
      [
        (
          likelyVerb == .stop ? "s" : "Enter",
          likelyVerb == .trigger ? "press" : likelyVerb.rawValue
        )
      ]
    case .switch: [("Enter", value == .power(isOn: true) ? "turn off" : "turn on")]
    case .slider: [("+ -", "step"), ("Enter", "slide")]
    case .button: [("Enter", "press")]
    case .scene: [("Enter", "run")]
    case .agent: [("Enter", "controls")]
    default: []
    }
  }
}
