import SystemKit

/// One client of a `SimulatedESPHome`, as the device sees it: its frames and its encryption.
final class SimulatedAPIClient {
  enum Field {
    case number(UInt8, UInt32)
    case fixed(UInt8, UInt32)
    case text(UInt8, String)
  }

  private(set) var isOpen = true
  private let stream: any Stream
  private let key: [UInt8]?
  private let name: String
  private let ciphers: any Ciphers
  /// Gets each message's type, and those of its fields that are numbers.
  private let handle: (SimulatedAPIClient, Int, [Int: UInt32]) -> Void
  private var unread: [UInt8] = []
  private var keys: (incoming: [UInt8], outgoing: [UInt8])?
  private var counters: (incoming: UInt64, outgoing: UInt64) = (0, 0)

  init(
    _ stream: any Stream, key: [UInt8]?, name: String, ciphers: any Ciphers,
    handle: @escaping (SimulatedAPIClient, Int, [Int: UInt32]) -> Void
  ) {
    self.stream = stream
    self.key = key
    self.name = name
    self.ciphers = ciphers
    self.handle = handle
    stream.start(received: receive) { [self] _ in isOpen = false }
  }

  func close() {
    isOpen = false
    stream.closeWhenSent()
  }

  /// Its messages are short, so a type and a plain frame's length take one byte each.
  func send(_ type: UInt8, _ fields: Field...) {
    let body = fields.flatMap { field -> [UInt8] in
      switch field {
      case .number(_, 0), .fixed(_, 0): []
      case .number(let tag, let value): [tag * 8, UInt8(value)]
      case .fixed(let tag, let value):
        [tag * 8 + 5] + withUnsafeBytes(of: value.littleEndian, [UInt8].init)
      case .text(let tag, let text): [tag * 8 + 2, UInt8(text.utf8.count)] + text.utf8
      }
    }
    guard isOpen else { return }
    guard let keys else { return stream.send([0, UInt8(body.count), type] + body) }
    let plain = [0, type, 0, UInt8(body.count)] + body
    sendFrame(
      ciphers.seal(plain, key: keys.outgoing, counter: counters.outgoing, associated: []) ?? [])
    counters.outgoing += 1
  }

  private func sendFrame(_ body: [UInt8]) {
    stream.send([1, UInt8(body.count / 256), UInt8(body.count % 256)] + body)
  }

  private func reject(_ reason: String) {
    sendFrame([1] + reason.utf8)
    close()
  }

  private func receive(_ bytes: [UInt8]) {
    unread += bytes
    while isOpen, unread.count >= 3 {
      guard unread[0] == (key == nil ? 0 : 1) else {
        return key == nil ? close() : reject("Bad indicator byte")
      }
      let size = key == nil ? Int(unread[1]) : Int(unread[1]) * 256 + Int(unread[2])
      guard unread.count >= 3 + size else { return }
      let (type, body) = (Int(unread[2]), Array(unread[3..<3 + size]))
      unread.removeFirst(3 + size)
      if let key {
        receive(encrypted: body, key: key)
      } else {
        handle(self, type, Self.numbers(in: body))
      }
    }
  }

  private func receive(encrypted body: [UInt8], key: [UInt8]) {
    guard let keys else {
      if body.isEmpty { return sendFrame([1] + "\(name)\0020000000001\0".utf8) }
      return shakeHands(Array(body.dropFirst()), key: key)
    }
    let plain = ciphers.open(body, key: keys.incoming, counter: counters.incoming, associated: [])
    guard let plain, plain.count >= 4 else { return close() }
    counters.incoming += 1
    handle(self, Int(plain[0]) * 256 + Int(plain[1]), Self.numbers(in: Array(plain[4...])))
  }

  /// The responder's side of Noise NNpsk0.
  private func shakeHands(_ message: [UInt8], key: [UInt8]) {
    var hash = ciphers.sha256(Array("Noise_NNpsk0_25519_ChaChaPoly_SHA256".utf8)) ?? []
    var chain = hash
    func absorb(_ data: [UInt8]) { hash = ciphers.sha256(hash + data) ?? [] }
    func ratchet(_ input: [UInt8]) -> [UInt8] {
      let secret = ciphers.hmacSHA256(key: chain, message: input) ?? []
      chain = ciphers.hmacSHA256(key: secret, message: [1]) ?? []
      return ciphers.hmacSHA256(key: secret, message: chain + [2]) ?? []
    }
    let (theirs, tag) = (Array(message.prefix(32)), Array(message.dropFirst(32)))
    absorb(Array("NoiseAPIInit\0\0".utf8))
    absorb(ratchet(key))
    absorb(theirs)
    guard ciphers.open(tag, key: ratchet(theirs), counter: 0, associated: hash) != nil,
      let secret = ciphers.randomKey(), let ours = ciphers.x25519PublicKey(of: secret),
      let shared = ciphers.x25519(privateKey: secret, publicKey: theirs)
    else { return reject("Handshake MAC failure") }
    absorb(tag)
    absorb(ours)
    _ = ratchet(ours)
    sendFrame(
      [0] + ours + (ciphers.seal([], key: ratchet(shared), counter: 0, associated: hash) ?? []))
    let outgoing = ratchet([])
    keys = (chain, outgoing)
  }

  /// Enough protobuf for requests, whose varints are all small.
  private static func numbers(in body: [UInt8]) -> [Int: UInt32] {
    var (rest, numbers) = (body[...], [Int: UInt32]())
    while let tag = rest.popFirst() {
      let size = tag & 7 == 5 ? 4 : tag & 7 == 2 ? Int(rest.first ?? 0) + 1 : 1
      numbers[Int(tag >> 3)] = rest.prefix(size).reversed().reduce(0) { $0 << 8 | UInt32($1) }
      rest = rest.dropFirst(size)
    }
    return numbers
  }
}
