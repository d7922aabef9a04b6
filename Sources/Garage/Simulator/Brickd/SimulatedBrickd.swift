import Platform
import SystemKit

/// Tinkerforge's daemon with some Bricklets, on loopback.
package final class SimulatedBrickd {
  private final class Client {
    let stream: ByteStream
    var unread: [UInt8] = []
    var nonce: [UInt8]?
    var isAuthenticated = false

    init(_ stream: ByteStream) { self.stream = stream }
  }

  /// Lets a test see each request, and change or drop the bytes that answer it.
  package var tamper: (_ request: [UInt8], _ answer: [UInt8]) -> [UInt8] = { $1 }
  private let bricklets: [SimulatedBricklet]
  private let secret: String?
  private let timeline: LoopTimeline
  private var listener: Listener?
  private var clients: [Client] = []

  /// Port 0 takes any that is free.
  package init(
    _ bricklets: [SimulatedBricklet], port: Int = 0, secret: String? = nil, on loop: EventLoop
  ) throws(SystemError) {
    self.bricklets = bricklets
    self.secret = secret
    timeline = LoopTimeline(loop)
    listener = try Listener(loopbackPort: port, on: loop, accepted: accept)
    for bricklet in bricklets {
      bricklet.timeline = timeline
      bricklet.callBack = { [weak self, address = bricklet.address] function, payload in
        self?.broadcast(Self.callback(from: address, function, payload))
      }
      bricklet.motor.start(on: timeline) { [weak self] in
        for bricklet in self?.bricklets ?? [] { bricklet.doorMoved() }
      }
    }
  }

  package var port: Int { listener?.port ?? 0 }

  package func close() {
    timeline.end()
    listener?.close()
    for client in clients { client.stream.close() }
    clients = []
  }

  private func accept(_ stream: ByteStream) {
    let client = Client(stream)
    client.isAuthenticated = secret == nil
    clients = clients.filter(\.stream.isOpen) + [client]
    stream.start(received: { self.receive($0, from: client) }, ended: { _ in })
  }

  private func receive(_ bytes: [UInt8], from client: Client) {
    client.unread += bytes
    while client.unread.count >= 8, client.stream.isOpen {
      let length = Int(client.unread[4])
      guard (8...80).contains(length), client.unread[5] != 0, client.unread[6] >> 4 != 0 else {
        return client.stream.close()
      }
      guard client.unread.count >= length else { return }
      let request = Array(client.unread.prefix(length))
      client.unread.removeFirst(length)
      client.stream.send(tamper(request, answer(request, from: client)))
    }
  }

  private func answer(_ request: [UInt8], from client: Client) -> [UInt8] {
    if request.starts(with: [1, 0, 0, 0]) { return logIn(client, with: request) }
    guard client.isAuthenticated else { return [] }
    if request.starts(with: [0, 0, 0, 0]), request[5] == 254 {
      return bricklets.flatMap { Self.callback(from: $0.address, 253, $0.identity + [0]) }
    }
    guard let bricklet = bricklets.first(where: { request.starts(with: $0.address) })
    else { return [] }
    do {
      return Self.reply(to: request, try bricklet.call(request[5], Array(request[8...])))
    } catch {
      return Self.reply(to: request, [], fault: error.rawValue)
    }
  }

  /// Like the real daemon, closes the connection on any failed authentication.
  private func logIn(_ client: Client, with request: [UInt8]) -> [UInt8] {
    if request[5] == 1, secret != nil {
      let nonce = (0..<4).map { _ in UInt8.random(in: 0...255) }
      (client.nonce, client.isAuthenticated) = (nonce, false)
      return Self.reply(to: request, nonce)
    }
    guard request[5] == 2, request.count == 32, let secret, let nonce = client.nonce,
      OpenSSL().hmacSHA1(key: Array(secret.utf8), message: nonce + request[8..<12])
        == Array(request[12...])
    else {
      client.stream.close()
      return []
    }
    (client.nonce, client.isAuthenticated) = (nil, true)
    return Self.reply(to: request, [])
  }

  private func broadcast(_ packet: [UInt8]) {
    for client in clients where client.isAuthenticated { client.stream.send(packet) }
  }

  private static func reply(to request: [UInt8], _ payload: [UInt8], fault: UInt8 = 0) -> [UInt8] {
    guard request[6] & 0x08 != 0 else { return [] }
    return request[..<4] + [UInt8(8 + payload.count), request[5], request[6], fault] + payload
  }

  private static func callback(from address: [UInt8], _ function: UInt8, _ payload: [UInt8])
    -> [UInt8]
  {
    address + [UInt8(8 + payload.count), function, 0x08, 0] + payload
  }
}
