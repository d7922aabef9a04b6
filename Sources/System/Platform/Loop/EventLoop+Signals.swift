import CLinux
import Glibc
import SystemKit

/// A signal that the loop can handle.
public struct Signal: Hashable, Sendable {
  public let number: Int32

  public static let interrupt: Signal = Signal(number: SIGINT)
  public static let terminate: Signal = Signal(number: SIGTERM)
  public static let hangUp: Signal = Signal(number: SIGHUP)
  static let childEnded: Signal = Signal(number: SIGCHLD)

  /// The signals that ask the program to end. Under `nohup`, a hang-up is not one.
  public static var ending: [Signal] {
    var action = sigaction()
    sigaction(SIGHUP, nil, &action)
    let address = { (handler: sig_t?) in unsafeBitCast(handler, to: Int.self) }
    let ignoresHangUp = address(action.__sigaction_handler.sa_handler) == address(SIG_IGN)
    return ignoresHangUp ? [.interrupt, .terminate] : [.interrupt, .terminate, .hangUp]
  }
}

extension EventLoop {
  /// Runs `action` in place of the signals' usual effect, until it is cancelled.
  @discardableResult
  public func on(_ wanted: [Signal], _ action: @escaping (Signal) -> Void) -> Cancellable {
    signals.add(wanted, action)
  }
}

/// Turns signals into reads on a descriptor.
final class SignalSource {
  private struct Handler {
    let registration: Cancellable
    let signals: [Signal]
    let action: (Signal) -> Void
  }

  private var handlers: [Handler] = []
  private let descriptor: Descriptor

  init(loop: EventLoop) {
    var none = sigset_t()
    descriptor = Descriptor(owning: signalfd(-1, &none, O_CLOEXEC | O_NONBLOCK))
    loop.watch(descriptor.number) { [weak self] _ in self?.deliver() }
  }

  func add(_ signals: [Signal], _ action: @escaping (Signal) -> Void) -> Cancellable {
    let registration = Cancellable()
    registration.onCancel = { [weak self, unowned registration] in
      self?.handlers.removeAll { $0.registration === registration }
      self?.updateMask(releasing: signals)
    }
    handlers.append(Handler(registration: registration, signals: signals, action: action))
    updateMask(releasing: [])
    return registration
  }

  private func updateMask(releasing released: [Signal]) {
    let wanted = handlers.flatMap(\.signals)
    var blocked = Self.set(of: wanted)
    var unblocked = Self.set(of: released.filter { !wanted.contains($0) })
    pthread_sigmask(SIG_BLOCK, &blocked, nil)
    pthread_sigmask(SIG_UNBLOCK, &unblocked, nil)
    signalfd(descriptor.number, &blocked, 0)
  }

  private func deliver() {
    var info = signalfd_siginfo()
    while read(descriptor.number, &info, MemoryLayout<signalfd_siginfo>.size) > 0 {
      let signal = Signal(number: Int32(info.ssi_signo))
      for handler in handlers
      where handler.registration.isActive && handler.signals.contains(signal) {
        handler.action(signal)
      }
    }
  }

  private static func set(of signals: [Signal]) -> sigset_t {
    var set = sigset_t()
    for signal in signals { sigaddset(&set, signal.number) }
    return set
  }
}
