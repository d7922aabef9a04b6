import GarageCore
import Platform
import TextKit
import Tinkerforge

/// One connection to brickd, from dialling to its end. It never repeats a call.
final class BrickdConnection {
  enum Fault: Error, Equatable {
    case unreachable(String)
    case loginRefused
    /// It hung up on the first step of a login.
    case wantsNoSecret
    case noDigest
    case garbled
    case silent
    case closed
  }

  enum Event {
    /// Connected, and logged in if there is a secret.
    case ready
    case announced(Bricklet)
    case left(BrickletUID)
    case ended(Fault)
  }

  typealias Reply = Result<[UInt8], Conversation.Refusal>

  private let handle: (Event) -> Void
  private var dialer: Dialer?
  private var stream: ByteStream?
  private var conversation: Conversation = Conversation()
  private var awaited: [Conversation.Ticket: (Reply) -> Void] = [:]
  /// brickd explains nothing: it hangs up, and the moment tells why.
  private var meaningOfHangUp: Fault = .closed

  init(to daemon: Brickd, on loop: EventLoop, handle: @escaping (Event) -> Void) {
    self.handle = handle
    dialer = Dialer(host: daemon.host, port: daemon.port, on: loop) { [self] result in
      switch result {
      case .failure(let failure): end(.unreachable(failure.description))
      case .success(let stream):
        self.stream = stream
        stream.start(received: receive) { _ in self.end(self.meaningOfHangUp) }
        if let secret = daemon.secret { logIn(with: secret) } else { handle(.ready) }
      }
    }
  }

  var isOpen: Bool { stream?.isOpen == true }

  var socketOptions: SocketOptions? { stream?.options }

  /// `replied` does not run if the device stays silent, or the connection ends.
  func make(_ call: Call, replied: ((Reply) -> Void)? = nil) {
    let (ticket, bytes) = conversation.make(call)
    awaited[ticket] = replied
    stream?.send(bytes)
  }

  /// No event follows this.
  func close() {
    dialer?.cancel()
    stream?.close()
    (dialer, stream, awaited) = (nil, nil, [:])
  }

  private func logIn(with secret: String) {
    meaningOfHangUp = .wantsNoSecret
    make(.serverNonce) { [self] reply in
      guard let nonce = try? reply.get(), nonce.count == 4 else { return end(.wantsNoSecret) }
      let ours = nonce.map { _ in UInt8.random(in: 0...255) }
      guard let digest = Digest.hmacSHA1(key: Array(secret.utf8), message: nonce + ours) else {
        return end(.noDigest)
      }
      meaningOfHangUp = .loginRefused
      make(.authenticate(clientNonce: ours, digest: digest)) { [self] reply in
        guard case .success = reply else { return end(.loginRefused) }
        meaningOfHangUp = .closed
        handle(.ready)
      }
    }
  }

  private func receive(_ bytes: [UInt8]) {
    for event in conversation.receive(bytes) where stream != nil {
      switch event {
      case .reply(let ticket, let reply): awaited.removeValue(forKey: ticket)?(reply)
      case .announced(let bricklet): handle(.announced(bricklet))
      case .left(let uid): handle(.left(uid))
      case .garbled: end(.garbled)
      }
    }
  }

  private func end(_ fault: Fault) {
    close()
    handle(.ended(fault))
  }
}
