import Glibc
import SystemKit
import TextKit

/// The whole terminal, taken over until `close`. It is given back on Ctrl-Z and after a crash.
///
/// Writing never blocks: a frozen terminal must not hold up the rest of the loop.
public final class FullScreen {
  public enum Change {
    case input([UInt8])
    /// The size has changed, or others have drawn: the screen needs painting afresh.
    case invalidated
    /// The terminal has caught up with what was written.
    case drained
    case suspended
    case hungUp
  }

  private let loop: EventLoop
  private let output: Descriptor
  private let handle: (Change) -> Void
  private var unwritten: ArraySlice<UInt8> = []
  private var signals: Cancellable?
  /// The streams while the terminal is ours; otherwise the wait for the foreground.
  private var watches: [Cancellable] = []
  private var isOurs = false

  /// Whether there is a terminal to read and to draw on, and we are not a background job.
  public static var isPossible: Bool {
    Console.input.isTerminal && Console.output.isTerminal && isInForeground
  }

  public init(on loop: EventLoop, handle: @escaping (Change) -> Void) {
    self.loop = loop
    self.handle = handle
    output = Console.output.reopened() ?? Descriptor(owning: fcntl(1, F_DUPFD_CLOEXEC, 3))
    let wanted = [SIGWINCH, SIGTSTP, SIGCONT].map(Signal.init)
    signals = loop.on(wanted) { [weak self] in self?.react(to: $0) }
    take()
  }

  /// Whether a frame written now would be shown now.
  public var isReady: Bool { isOurs && unwritten.isEmpty }

  public var size: (columns: Int, rows: Int) { Console.output.size }

  /// Terminals that know the marks around a frame show it all at once.
  public func write(frame bytes: [UInt8]) {
    guard !bytes.isEmpty else { return }
    write(Array(TerminalModes.frameStart.utf8) + bytes + TerminalModes.frameEnd.utf8)
  }

  public func close() {
    release()
    signals?.cancel()
  }

  private static var isInForeground: Bool { [-1, getpgrp()].contains(tcgetpgrp(0)) }

  private func write(_ bytes: [UInt8]) {
    guard isOurs else { return }
    unwritten += bytes
    flush()
  }

  private func take() {
    for watch in watches { watch.cancel() }
    guard Self.isInForeground else {
      isOurs = false
      // A shell's `fg` sends no signal to a job that is running.
      watches = [loop.after(0.25) { [weak self] in self?.take() }]
      return
    }
    TerminalModes.enter(writingTo: output.number)
    isOurs = true
    write(Array(TerminalModes.opening.utf8))
    let interest = { [weak self] () -> EventLoop.Readiness in
      self?.unwritten.isEmpty == false ? .writable : []
    }
    watches = [
      loop.watch(0) { [weak self] _ in self?.read() },
      loop.watch(output.number, for: interest) { [weak self] _ in self?.resumeWriting() },
    ]
    loop.soon { [weak self] in self?.handle(.invalidated) }
  }

  private func release() {
    for watch in watches { watch.cancel() }
    (watches, unwritten, isOurs) = ([], [], false)
    TerminalModes.restore()
  }

  private func react(to signal: Signal) {
    if signal.number == SIGWINCH { return handle(.invalidated) }
    handle(.suspended)
    if signal.number == SIGTSTP {
      release()
      stopAsAJob()
    }
    take()
  }

  private func stopAsAJob() {
    var stop = sigset_t()
    sigaddset(&stop, SIGTSTP)
    raise(SIGTSTP)
    pthread_sigmask(SIG_UNBLOCK, &stop, nil)
    pthread_sigmask(SIG_BLOCK, &stop, nil)
  }

  private func read() {
    // Raw mode never waits, so a read after a flush of the input is empty without being the end.
    var request = pollfd(fd: 0, events: Int16(POLLIN), revents: 0)
    var buffer = [UInt8](repeating: 0, count: 4096)
    let count = Glibc.read(0, &buffer, buffer.count)
    if count > 0 { return handle(.input(Array(buffer.prefix(count)))) }
    guard poll(&request, 1, 0) > 0, request.revents & ~Int16(POLLIN) != 0 else { return }
    release()
    handle(.hungUp)
  }

  private func resumeWriting() {
    flush()
    if unwritten.isEmpty { handle(.drained) }
  }

  private func flush() {
    do {
      while !unwritten.isEmpty { unwritten.removeFirst(try output.writeSome(unwritten)) }
    } catch {
      if error.wouldBlock { return }
    }
    unwritten = []
  }
}
