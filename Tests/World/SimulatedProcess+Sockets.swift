import SystemKit
import TextKit

extension SimulatedProcess: Network {
  package func dial(
    _ host: String, port: Int, done: @escaping (Result<any Stream, SystemError>) -> Void
  )
    -> Cancellable
  {
    after(0.002) { [self] in
      guard let (owner, accepted) = world.servers[host], owner.state != .dead else {
        return done(.failure(.refused))
      }
      done(.success(connect(to: owner, accepted: accepted)))
    }
  }

  package func connect(toSocket path: String) throws(SystemError) -> any Stream {
    guard machine.files[path] != nil, let (owner, accepted) = machine.listeners[path] else {
      throw .refused
    }
    return connect(to: owner, accepted: accepted)
  }

  private func connect(to owner: SimulatedProcess, accepted: @escaping (any Stream) -> Void)
    -> any Stream
  {
    let (near, far) = (SocketEnd(of: self), SocketEnd(of: owner))
    (near.peer, far.peer) = (far, near)
    owner.receive { accepted(far) }
    return near
  }

  package func listen(onSocket path: String, accepted: @escaping (any Stream) -> Void)
    -> Cancellable
  {
    machine[path] = ""
    machine.listeners[path] = (self, accepted)
    return Cancellable { [weak self] in
      if self?.machine.listeners[path]?.owner === self { self?.machine.listeners[path] = nil }
    }
  }
}

/// One end of a socket. Its bytes wait for a peer that is stopped.
private final class SocketEnd: Stream {
  let isLastAnswerStale = false
  var peer: SocketEnd?
  private let owner: SimulatedProcess
  private var handlers: (received: ([UInt8]) -> Void, ended: (SystemError?) -> Void)?

  init(of owner: SimulatedProcess) {
    self.owner = owner
    owner.cleanUps.append { [weak self] in self?.close() }
  }

  func start(received: @escaping ([UInt8]) -> Void, ended: @escaping (SystemError?) -> Void) {
    handlers = (received, ended)
  }

  func send(_ bytes: [UInt8]) {
    if let peer { peer.owner.receive { peer.handlers?.received(bytes) } }
  }

  func limitDelivery(to timeout: Seconds?) {}

  func close() {
    handlers = nil
    if let peer = peer.take() { peer.owner.receive { peer.handlers.take()?.ended(nil) } }
  }

  func closeWhenSent() { close() }
}
