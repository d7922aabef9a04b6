import CLinux
import Glibc
import TextKit

/// Questions for the person at the terminal. They go to standard error, and they block.
public enum Prompt {
  /// Whether somebody is there to see a question and to answer it.
  public static var isPossible: Bool { Console.input.isTerminal && Console.errors.isTerminal }

  /// For what a script may do unasked, but a person only after a yes. A person who would not see the
  /// question, since standard error is redirected, has not said yes.
  public static func confirmUnlessScripted(_ question: String) -> Bool {
    !Console.input.isTerminal || (isPossible && confirm(question, default: false))
  }

  /// The trimmed answer, or `fallback` for an empty one. Nil when the input ends.
  public static func line(_ question: String, default fallback: String = "") -> String? {
    Console.errors.write((question + (fallback.isEmpty ? ": " : " [\(fallback)]: ")).utf8)
    guard let answer = readLine()?.trimmed() else {
      Console.errors.line("")
      return nil
    }
    return answer.isEmpty ? fallback : answer
  }

  /// Asks until it gets a yes or a no. The end of the input is a no.
  public static func confirm(_ question: String, default fallback: Bool) -> Bool {
    confirm(question, default: fallback) { line($0) }
  }

  /// The same, for a caller that has its own way to get a line.
  public static func confirm<Fault>(
    _ question: String, default fallback: Bool, asking ask: (String) throws(Fault) -> String?
  ) throws(Fault) -> Bool {
    while let answer = try ask("\(question) \(fallback ? "[Y/n]" : "[y/N]")") {
      switch answer.lowercased() {
      case "": return fallback
      case "y", "yes": return true
      case "n", "no": return false
      default: Console.errors.line("Please answer y or n.")
      }
    }
    return false
  }

  /// An answer that is not shown, exactly as typed. Nil when the input ends.
  public static func secret(_ question: String) -> String? {
    var shown = termios()
    guard tcgetattr(0, &shown) == 0 else { return nil }
    var hidden = shown
    hidden.c_lflag &= ~tcflag_t(ECHO)

    // Signals wait until the terminal is itself again, and then have their usual effect.
    var (held, before) = (sigset_t(), sigset_t())
    for signal in [SIGINT, SIGTERM, SIGQUIT, SIGHUP, SIGTSTP] { sigaddset(&held, signal) }
    let signals = Descriptor(owning: signalfd(-1, &held, O_CLOEXEC))
    var answer: String?
    var info = signalfd_siginfo()
    repeat {
      pthread_sigmask(SIG_BLOCK, &held, &before)
      tcsetattr(0, TCSANOW, &hidden)
      Console.errors.write((question + ": ").utf8)
      var requests = [0, signals.number].map { pollfd(fd: $0, events: Int16(POLLIN), revents: 0) }
      _ = try? checked { poll(&requests, 2, -1) }
      info.ssi_signo = 0
      if requests[1].revents == 0 {
        answer = readLine()
      } else if read(signals.number, &info, MemoryLayout<signalfd_siginfo>.size) > 0 {
        raise(Int32(info.ssi_signo))
      }
      tcsetattr(0, TCSANOW, &shown)
      Console.errors.line("")
      pthread_sigmask(SIG_SETMASK, &before, nil)
    } while info.ssi_signo == SIGTSTP
    return withExtendedLifetime(signals) { answer }
  }

  /// One line of standard input, terminal or not, without its line ending. It takes no byte
  /// more, so that the next reader gets the rest.
  public static func readLine() -> String? {
    var bytes: [UInt8] = []
    var byte: UInt8 = 0
    while bytes.count < 65536, (try? checked({ read(0, &byte, 1) })) == 1, byte != 0x0A {
      bytes.append(byte)
    }
    guard byte != 0 || !bytes.isEmpty else { return nil }
    return String(decoding: bytes.last == 0x0D ? bytes.dropLast() : bytes[...], as: UTF8.self)
  }
}
