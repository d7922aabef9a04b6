import Platform
import TextKit

/// One line of progress on a terminal, which is gone again before anything else is printed.
final class Countdown {
  /// What is awaited, and the uptime at which the wait ends, if it does.
  typealias Progress = (text: String, end: Seconds?)

  private var timer: EventLoop.Registration?
  private var shown = ""

  /// Draws nothing unless standard error is a terminal, nor for an answer that comes at once.
  init(on loop: EventLoop, isWanted: Bool = true, _ progress: @escaping () -> Progress?) {
    guard isWanted, Console.errors.isTerminal, ThisProcess.variable("TERM") != "dumb" else {
      return
    }
    timer = loop.after(0.4) { [self] in
      draw(progress())
      timer = loop.every(0.2) { [self] in draw(progress()) }
    }
  }

  /// Makes room for other output.
  func clear() { draw(nil) }

  func finish() {
    timer?.cancel()
    clear()
  }

  private func draw(_ progress: Progress?) {
    let left = progress?.end.map { " \(max(0, $0 - Clock.uptime).rounded(.up).durationText)" }
    let line = progress.map { "\($0.text.clipped(to: 64).escaped)...\(left ?? "")" } ?? ""
    guard line != shown else { return }
    shown = line
    // With wrapping off, a narrow terminal cuts the line instead of leaving old ones behind.
    Console.errors.write("\r\u{1B}[K\u{1B}[?7l\(line)\u{1B}[?7h".utf8)
  }
}
