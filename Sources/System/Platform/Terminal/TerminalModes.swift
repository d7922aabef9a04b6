import Glibc

/// Raw mode, and the one routine that undoes it. A crash handler calls that too, so the state is
/// global and restoring allocates nothing.
enum TerminalModes {
  /// The alternate screen, no cursor, no wrapping, and marks around pasted text.
  static let opening = "\u{1B}[?1049h\u{1B}[?25l\u{1B}[?7l\u{1B}[?2004h"
  static let frameStart = "\u{1B}[?2026h"
  static let frameEnd = "\u{1B}[?2026l"
  /// It begins by cancelling a sequence and a frame that may be half written.
  private static let closing: StaticString =
    "\u{18}\u{1B}[?2026l\u{1B}[0m\u{1B}[?2004l\u{1B}[?7h\u{1B}[?25h\u{1B}[?1049l"

  /// Those that end a program, apart from the ones that the loop turns into a clean exit.
  private static let fatalSignals = [
    SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGSEGV, SIGSYS, SIGQUIT, SIGALRM, SIGUSR1, SIGUSR2,
    SIGXCPU,
  ]

  nonisolated(unsafe) private static var saved: (modes: termios, output: Int32)?
  nonisolated(unsafe) private static var earlierActions: [Int32: sigaction] = [:]

  /// Input that was typed beforehand is dropped: it was not meant for us.
  static func enter(writingTo output: Int32) {
    var modes = saved?.modes ?? termios()
    guard saved != nil || tcgetattr(0, &modes) == 0 else { return }
    saved = (modes, output)
    if earlierActions.isEmpty { catchFatalSignals() }
    cfmakeraw(&modes)
    // Ctrl-C and Ctrl-Z go on reaching the whole job, such as a `make` that started us.
    modes.c_lflag |= tcflag_t(ISIG | NOFLSH)
    withUnsafeMutableBytes(of: &modes.c_cc) { ($0[Int(VMIN)], $0[Int(VTIME)]) = (0, 0) }
    tcsetattr(0, TCSANOW, &modes)
    tcflush(0, TCIFLUSH)
  }

  static func restore() {
    guard var modes = saved?.modes, let output = saved?.output else { return }
    saved = nil
    // The shell may already have the terminal back, if it saw our parent stop first.
    let onBackgroundChange = signal(SIGTTOU, SIG_IGN)
    var request = pollfd(fd: output, events: Int16(POLLOUT), revents: 0)
    poll(&request, 1, 1000)
    write(output, closing.utf8Start, closing.utf8CodeUnitCount)
    tcflush(0, TCIFLUSH)
    tcsetattr(0, TCSANOW, &modes)
    signal(SIGTTOU, onBackgroundChange)
  }

  private static func catchFatalSignals() {
    // A stack overflow leaves no room for a handler.
    var stack = stack_t()
    if sigaltstack(nil, &stack) == 0, stack.ss_size == 0 {
      stack = stack_t(ss_sp: malloc(1 << 16), ss_flags: 0, ss_size: 1 << 16)
      sigaltstack(&stack, nil)
    }
    var action = sigaction()
    action.sa_flags = SA_ONSTACK | SA_SIGINFO
    action.__sigaction_handler.sa_sigaction = { number, info, context in
      TerminalModes.restore()
      // Swift's handler prints a backtrace. It then returns, even if no fault is going to recur.
      if let earlier = TerminalModes.earlierActions[number], earlier.sa_flags & SA_SIGINFO != 0 {
        earlier.__sigaction_handler.sa_sigaction?(number, info, context)
      }
      signal(number, SIG_DFL)
      raise(number)
    }
    for number in fatalSignals {
      var earlier = sigaction()
      sigaction(number, nil, &earlier)
      let address = { (handler: sig_t?) in unsafeBitCast(handler, to: Int.self) }
      guard address(earlier.__sigaction_handler.sa_handler) != address(SIG_IGN) else { continue }
      earlierActions[number] = earlier
      sigaction(number, &action, nil)
    }
  }
}
