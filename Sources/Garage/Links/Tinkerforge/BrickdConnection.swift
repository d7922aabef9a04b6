import SystemKit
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

  enum Update {
    /// Connected, and logged in if there is a secret.
    case ready
    case announced(Bricklet)
    case left(BrickletUID)
    case ended(Fault)
  }

  typealias Reply = Result<[UInt8], Conversation.Refusal>

  private let handle: (Update) -> Void
  private let crypto: any Crypto
  @AutoCancel private var dialer: Cancellable?
  private(set) var stream: (any Stream)?
  private var conversation: Conversation = Conversation()
  private var awaited: [Conversation.Ticket: (Reply) -> Void] = [:]
  /// brickd hangs up without a reason, so the step that we had reached is the reason.
  private var meaningOfHangUp: Fault = .closed

  init(to daemon: Brickd, on system: System, handle: @escaping (Update) -> Void) {
    self.handle = handle
    crypto = system.crypto
    dialer = system.network.dial(daemon.host, port: daemon.port) { [self] result in
      switch result {
      case .failure(let failure): end(.unreachable(failure.description))
      case .success(let stream):
        self.stream = stream
        stream.start(received: receive) { _ in self.end(self.meaningOfHangUp) }
        if let secret = daemon.secret { logIn(with: secret) } else { handle(.ready) }
      }
    }
  }

  /// `replied` does not run if the device stays silent, or the connection ends.
  func make(_ call: Call, replied: ((Reply) -> Void)? = nil) {
    let (ticket, bytes) = conversation.make(call)
    awaited[ticket] = replied
    stream?.send(bytes)
  }

  /// No event follows this.
  func close() {
    dialer = nil
    stream.take()?.close()
    awaited = [:]
  }

  private func logIn(with secret: String) {
    meaningOfHangUp = .wantsNoSecret
    make(.serverNonce) { [self] reply in
      guard let nonce = try? reply.get(), nonce.count == 4 else { return end(.wantsNoSecret) }
      let ours = nonce.map { _ in UInt8(truncatingIfNeeded: crypto.randomNumber()) }
      guard let digest = crypto.hmacSHA1(key: Array(secret.utf8), message: nonce + ours) else {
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
