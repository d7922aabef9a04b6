import Platform
import SystemKit

/// Serves an `AdafruitService` on loopback, in as much of MQTT 3.1.1 as its clients need. No
/// ordinary broker can be made to behave like it.
package final class AdafruitServer {
  private let listener: Listener

  /// Port 0 takes any that is free. `heard` gets each message that a client publishes.
  package init(
    _ service: AdafruitService, port: Int = 0, on loop: EventLoop,
    heard: @escaping (_ payload: String, _ topic: String) -> Void = { _, _ in }
  ) throws(SystemError) {
    listener = try Listener(loopbackPort: port, on: loop) { stream in
      ClientConnection(stream, service: service, published: heard).start()
    }
  }

  package var url: String { "mqtt://127.0.0.1:\(listener.port)" }

  package func close() { listener.close() }
}

/// One client's connection.
private final class ClientConnection {
  private let stream: ByteStream
  private let service: AdafruitService
  private let published: (String, String) -> Void
  private var client: AdafruitService.Client?
  private var unread: [UInt8] = []

  init(
    _ stream: ByteStream, service: AdafruitService, published: @escaping (String, String) -> Void
  ) {
    self.stream = stream
    self.service = service
    self.published = published
  }

  func start() {
    stream.start { [self] chunk in
      unread += chunk
      while stream.isOpen, let packet = Packet(takingFrom: &unread) { handle(packet) }
      if unread.count > 1 << 20 { end() }
    } ended: { [self] _ in
      end()
    }
  }

  private func handle(_ packet: Packet) {
    var packet = packet
    guard let client else { return packet.kind == .connect ? logIn(&packet) : end() }
    switch packet.kind {
    case .publish:
      let topic = packet.takeText()
      if packet.flags & 0b110 != 0 { send(.pubAck, packet.take(2)) }
      let payload = String(decoding: packet.body, as: UTF8.self)
      published(payload, topic)
      service.publish(payload, to: topic, from: client)
    case .subscribe:
      var answer = packet.take(2)
      while !packet.body.isEmpty {
        answer.append(service.subscribe(client, to: packet.takeText()) ? 0 : 0x80)
        _ = packet.take(1)
      }
      send(.subAck, answer)
    case .unsubscribe:
      let id = packet.take(2)
      while !packet.body.isEmpty { service.unsubscribe(client, from: packet.takeText()) }
      send(.unsubAck, id)
    case .ping: send(.pingResp, [])
    default: end()
    }
  }

  private func logIn(_ packet: inout Packet) {
    _ = packet.takeText()
    let header = packet.take(4)
    guard header.count == 4, header[0] == 4 else { return refuse(code: 1) }
    let hasWill = header[1] & 0x04 != 0
    for _ in 0..<(hasWill ? 3 : 1) { _ = packet.takeText() }
    let (username, key) = (packet.takeText(), packet.takeText())
    let client = AdafruitService.Client { [unowned self] payload, topic in
      let length = [UInt8(topic.utf8.count >> 8), UInt8(topic.utf8.count & 0xFF)]
      send(.publish, length + Array((topic + payload).utf8))
    } drop: { [unowned self] in
      end()
    }
    guard service.connect(client, username: username, key: key) else { return refuse(code: 5) }
    self.client = client
    send(.connAck, [0, 0])
  }

  private func refuse(code: UInt8) {
    send(.connAck, [0, code])
    end()
  }

  private func send(_ kind: Packet.Kind, _ body: [UInt8]) { stream.send(Packet.bytes(kind, body)) }

  private func end() {
    client.map(service.disconnect)
    client = nil
    stream.closeWhenSent()
  }
}

private struct Packet {
  enum Kind: UInt8 {
    case connect = 1
    case connAck, publish, pubAck
    case subscribe = 8
    case subAck, unsubscribe, unsubAck, ping, pingResp
  }

  let kind: Kind?
  let flags: UInt8
  private(set) var body: ArraySlice<UInt8>

  /// Removes the first packet from `bytes`. Nil while it is incomplete.
  init?(takingFrom bytes: inout [UInt8]) {
    guard let last = bytes.dropFirst().prefix(4).firstIndex(where: { $0 < 0x80 }) else {
      return nil
    }
    let end = last + 1 + bytes[1...last].reversed().reduce(0) { $0 << 7 | Int($1 & 0x7F) }
    guard bytes.count >= end else { return nil }
    (kind, flags, body) = (Kind(rawValue: bytes[0] >> 4), bytes[0] & 0x0F, bytes[(last + 1)..<end])
    bytes.removeFirst(end)
  }

  static func bytes(_ kind: Kind, _ body: [UInt8]) -> [UInt8] {
    var (bytes, rest) = ([kind.rawValue << 4], body.count)
    repeat {
      bytes.append(UInt8(rest & 0x7F) | (rest > 0x7F ? 0x80 : 0))
      rest >>= 7
    } while rest > 0
    return bytes + body
  }

  mutating func take(_ count: Int) -> [UInt8] {
    defer { body = body.dropFirst(count) }
    return Array(body.prefix(count))
  }

  mutating func takeText() -> String {
    String(decoding: take(take(2).reduce(0) { $0 << 8 | Int($1) }), as: UTF8.self)
  }
}
