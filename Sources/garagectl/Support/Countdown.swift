import GarageCore
import GarageRuntime
import Platform
import SystemKit
import TextKit

/// One line of progress on a terminal, which is gone again before anything else is printed. As
/// an observer it shows the warnings, for the verbs that print no events.
final class Countdown: Observer {
  /// What is awaited, and the uptime at which the wait ends, if it does.
  typealias Progress = (text: String, end: Seconds?)

  @AutoCancel private var timer: Cancellable?
  private var shown = ""

  /// Draws nothing unless standard error is a terminal, nor for an answer that comes at once.
  init(for context: CommandContext, _ progress: @escaping () -> Progress?) {
    let loop = context.loop
    guard !context.has(.verbose), !context.has(.quiet), Console.errors.isTerminal,
      ThisProcess.variable("TERM") != "dumb"
    else {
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
    timer = nil
    clear()
  }

  func handle(_ event: Event, at now: Instant) {
    guard case .warning(let text, _) = event else { return }
    clear()
    complain("warning: " + text)
  }

  func stop(done: @escaping () -> Void) {
    finish()
    done()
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
