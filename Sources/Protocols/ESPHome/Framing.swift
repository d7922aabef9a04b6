import SystemKit

/// Why a connection to a device cannot go on.
package enum ProtocolFault: Error, Equatable, Sendable {
  case keyMissing, keyWrong, keyNotNeeded
  /// Old firmware with an API password.
  case wantsPassword
  /// This machine's OpenSSL lacks a primitive.
  case noCiphers
  case malformed, oversized
}

/// Turns the bytes of one connection into packets and back, in plain text or encrypted. One that
/// has a key never takes or sends plain text.
package struct Framing {
  package struct Packet: Equatable {
    let type: UInt64
    var body: ArraySlice<UInt8> = []
  }

  private enum Mode {
    case plain
    /// The device first says its name, and then answers the handshake.
    case awaitingName(NoiseHandshake)
    case awaitingAnswer(NoiseHandshake)
    case encrypted(NoiseSession)
  }

  /// The most that an encrypted frame can hold. Devices send no more in plain text.
  private static let largestFrame = 65535

  private var mode = Mode.plain
  private var unread: [UInt8] = []
  /// Whether a whole frame has come.
  private var hasHeard = false
  /// What to send before anything else.
  package private(set) var greeting: [UInt8] = []

  package init() {}

  /// `key` is in base64, as the device's config has it.
  package init(key: String, ciphers: any Ciphers) throws(ProtocolFault) {
    guard let presharedKey = ciphers.decodeBase64(key), let privateKey = ciphers.randomKey(),
      let handshake = NoiseHandshake(
        presharedKey: presharedKey, prologue: Array("NoiseAPIInit\0\0".utf8),
        privateKey: privateKey, ciphers: ciphers)
    else { throw .noCiphers }
    mode = .awaitingName(handshake)
    greeting = Self.frame([]) + Self.frame([0] + handshake.firstMessage)
  }

  /// Whether packets can be sent.
  package var isReady: Bool {
    switch mode {
    case .plain, .encrypted: true
    case .awaitingName, .awaitingAnswer: false
    }
  }

  /// Nil until it `isReady`.
  package mutating func encode(_ packet: Packet) -> [UInt8]? {
    switch mode {
    case .plain:
      return [0] + Protobuf.varint(UInt64(packet.body.count)) + Protobuf.varint(packet.type)
        + packet.body
    case .encrypted(var session):
      defer { mode = .encrypted(session) }
      let header = Self.pair(Int(packet.type)) + Self.pair(packet.body.count)
      return session.seal(header + packet.body).map(Self.frame)
    case .awaitingName, .awaitingAnswer: return nil
    }
  }

  /// The packets that these bytes complete. Nothing may follow a fault.
  package mutating func decode(_ bytes: [UInt8]) -> [Result<Packet, ProtocolFault>] {
    unread += bytes
    var rest = unread[...]
    var results: [Result<Packet, ProtocolFault>] = []
    do {
      while case let before = rest.count, before > 0 {
        if let packet = try takeFrame(from: &rest) { results.append(.success(packet)) }
        guard rest.count < before else { break }
        hasHeard = true
      }
    } catch {
      results.append(.failure(error))
    }
    if rest.count < unread.count { unread = Array(rest) }
    return results
  }

  /// Leaves `bytes` alone if the frame is not whole. One of the handshake gives no packet.
  private mutating func takeFrame(from bytes: inout ArraySlice<UInt8>) throws(ProtocolFault)
    -> Packet?
  {
    var rest = bytes.dropFirst()
    if case .plain = mode {
      guard bytes.first == 0 else { throw bytes.first == 1 && !hasHeard ? .keyMissing : .malformed }
      guard let size = try Self.headerNumber(from: &rest) else { return nil }
      guard size <= Self.largestFrame else { throw .oversized }
      guard let type = try Self.headerNumber(from: &rest), let body = rest.pop(Int(size)) else {
        return nil
      }
      bytes = rest
      return Packet(type: type, body: body)
    }
    guard bytes.first == 1 else { throw bytes.first == 0 && !hasHeard ? .keyNotNeeded : .malformed }
    guard let size = rest.pop(2), let body = rest.pop(Self.number(size)) else { return nil }
    bytes = rest
    return try read(encrypted: body)
  }

  private mutating func read(encrypted body: ArraySlice<UInt8>) throws(ProtocolFault) -> Packet? {
    switch mode {
    case .awaitingName(let handshake):
      guard body.first == 1 else { throw .malformed }
      mode = .awaitingAnswer(handshake)
    case .awaitingAnswer(var handshake):
      guard body.first == 0, let session = handshake.finish(with: Array(body.dropFirst())) else {
        throw .keyWrong
      }
      mode = .encrypted(session)
    case .encrypted(var session):
      guard var plain = session.open(Array(body))?[...], let type = plain.pop(2),
        let size = plain.pop(2), let content = plain.pop(Self.number(size))
      else { throw .malformed }
      mode = .encrypted(session)
      return Packet(type: UInt64(Self.number(type)), body: content)
    case .plain: break
    }
    return nil
  }

  private static func headerNumber(from bytes: inout ArraySlice<UInt8>) throws(ProtocolFault)
    -> UInt64?
  {
    if let number = bytes.popVarint() { return number }
    guard bytes.count < ArraySlice<UInt8>.longestVarint else { throw .malformed }
    return nil
  }

  private static func frame(_ body: [UInt8]) -> [UInt8] { [1] + pair(body.count) + body }

  private static func pair(_ number: Int) -> [UInt8] {
    [UInt8(truncatingIfNeeded: number >> 8), UInt8(truncatingIfNeeded: number)]
  }

  private static func number(_ pair: ArraySlice<UInt8>) -> Int {
    pair.reduce(0) { $0 << 8 | Int($1) }
  }
}
