import TerminalKit

/// A key that moves something.
enum Direction {
  case left, right, up, down, pageUp, pageDown, home, end

  init?(_ key: Key) {
    switch key {
    case .left, .character("h"): self = .left
    case .right, .character("l"): self = .right
    case .up, .character("k"): self = .up
    case .down, .character("j"): self = .down
    case .pageUp: self = .pageUp
    case .pageDown: self = .pageDown
    case .home, .character("g"): self = .home
    case .end, .character("G"): self = .end
    default: return nil
    }
  }

  /// How many rows down it goes.
  func rows(page: Int) -> Int {
    switch self {
    case .left, .right: 0
    case .up: -1
    case .down: 1
    case .pageUp: -page
    case .pageDown: page
    case .home: Int(Int32.min)
    case .end: Int(Int32.max)
    }
  }
}
