import Glibc
import SystemKit
import TextKit

/// Makes a TCP connection to whichever address of a host answers first. The caller sets the
/// deadline, by cancelling.
public final class Dialer {
  /// How long one address has to itself before the next is tried too.
  private static let headStart: Seconds = 0.25

  private let port: Int
  private let loop: EventLoop
  private var done: ((Result<ByteStream, SystemError>) -> Void)?
  private var untried: ArraySlice<Address> = []
  private var pendingCount: Int = 0
  private var registrations: [Cancellable] = []

  /// `done` never runs before this returns, nor after `cancel`.
  @discardableResult
  public init(
    host: String, port: Int, on loop: EventLoop,
    done: @escaping (Result<ByteStream, SystemError>) -> Void
  ) {
    self.port = port
    self.loop = loop
    self.done = done
    let lookUp = Address.lookUp(host, on: loop) { [self] result in
      switch result {
      case .failure(let error): finish(.failure(error))
      case .success(let addresses):
        untried = addresses[...]
        tryNext(after: SystemError(EADDRNOTAVAIL))
      }
    }
    registrations.append(lookUp)
  }

  public func cancel() {
    for registration in registrations { registration.cancel() }
    (done, registrations) = (nil, [])
  }

  private func tryNext(after lastError: SystemError?) {
    guard let address = untried.popFirst() else {
      if pendingCount == 0, let lastError { finish(.failure(lastError)) }
      return
    }
    do {
      awaitOutcome(of: try SocketAddress(address, port: port).connect())
      registrations.append(loop.after(Self.headStart) { self.tryNext(after: nil) })
    } catch {
      tryNext(after: error)
    }
  }

  private func awaitOutcome(of socket: Descriptor) {
    pendingCount += 1
    weak var watcher: Cancellable?
    let interest = { EventLoop.Readiness.writable }
    let registration = loop.watch(socket.number, for: interest) { [self] _ in
      watcher?.cancel()
      pendingCount -= 1
      var code: Int32 = 0
      var length: socklen_t = 4
      getsockopt(socket.number, SOL_SOCKET, SO_ERROR, &code, &length)
      guard code == 0 else { return tryNext(after: SystemError(code)) }
      finish(.success(ByteStream(socket, on: loop)))
    }
    watcher = registration
    registrations.append(registration)
  }

  private func finish(_ result: Result<ByteStream, SystemError>) {
    let done = done
    cancel()
    done?(result)
  }
}
