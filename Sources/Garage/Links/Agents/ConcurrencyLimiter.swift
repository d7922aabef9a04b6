/// Lets a few jobs run at once, and the others in the order in which they came.
final class ConcurrencyLimiter {
  /// One job's place, running or waiting.
  final class Turn {
    fileprivate var start: (() -> Void)?
  }

  let width: Int
  /// The first `width` of them are running.
  private var turns: [Turn] = []

  init(width: Int) { self.width = width }

  /// Runs `start` now, or once enough of the others have left.
  func enter(_ turn: Turn, start: @escaping () -> Void) {
    turns.append(turn)
    if turns.count <= width { start() } else { turn.start = start }
  }

  /// Ends a job, or its wait.
  func leave(_ turn: Turn) {
    turn.start = nil
    turns.removeAll { $0 === turn }
    guard turns.count >= width, let start = turns[width - 1].start else { return }
    turns[width - 1].start = nil
    start()
  }
}
