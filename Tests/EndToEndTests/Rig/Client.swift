import Foundation

/// An MQTT client that records what it gets. After a broker's restart it comes back by itself,
/// with its subscriptions.
final class Client: Sendable {
  private struct State {
    var socket: Socket?
    var isWanted = true
    var filters: [String] = []
    var received: [Message] = []
    var handler: (@Sendable (Message) -> Void)?
    var lastPingSent: UInt16 = 0
    var lastPingAnswered: UInt16 = 0
  }

  private let port: Int
  private let hello: Packet
  private let state = Shared(State())
  private let writing = NSLock()

  /// With a `session` name, the broker keeps subscriptions and messages while the client is away.
  init(port: Int, session: String? = nil, username: String? = nil) throws {
    self.port = port
    let flags: UInt8 = (session == nil ? 2 : 0) | (username == nil ? 0 : 0xC0)
    let login = username.map { [$0, "password"] } ?? []
    let fields = [session ?? "rig-\(UInt32.random(in: 0...(.max)))"] + login
    hello = Packet(
      .connect,
      Packet.field("MQTT") + [4, flags, 0, 0] + fields.flatMap(Packet.field))
    try Scene.atEnd { self.leave() }
    try comeBack()
  }

  var received: [Message] { state.value.received }

  /// The payloads that came on `topic` so far. Call `settle` first to show that none did.
  func texts(on topic: String) -> [String] { received.filter { $0.topic == topic }.map(\.text) }

  /// Runs `handler` on the client's thread for each message. It may `send`, but not wait.
  func onMessage(_ handler: @escaping @Sendable (Message) -> Void) {
    state.update { $0.handler = handler }
  }

  /// Returns once the retained messages are in. Each comes at the QoS that it was sent with.
  func subscribe(_ filter: String) throws {
    try settle()
    state.update { $0.filters.append(filter) }
    send(Self.subscription(filter))
    try settle()
  }

  /// Returns once the broker has the message.
  func publish(_ topic: String, _ text: String, retain: Bool = false) throws {
    try publish(topic, bytes: Array(text.utf8), retain: retain)
  }

  func publish(_ topic: String, bytes: [UInt8], retain: Bool = false) throws {
    try settle()
    send(Packet(topic: topic, payload: bytes, retain: retain))
    try settle()
  }

  /// Publishes without waiting.
  func send(_ topic: String, _ text: String, retain: Bool = false) {
    send(Packet(topic: topic, payload: Array(text.utf8), retain: retain))
  }

  func send(_ packet: Packet) {
    let socket = state.update { $0.socket }
    writing.withLock { _ = socket?.write(packet.bytes) }
  }

  /// Makes a round trip. All that the broker had for this client before it has then arrived.
  func settle() throws {
    var asked: (socket: Socket?, id: UInt16) = (nil, 0)
    try waitUntil("an answer from the broker") {
      guard let socket = state.update({ $0.socket }) else { return false }
      if socket !== asked.socket { asked = (socket, ping()) }
      return state.update { $0.lastPingAnswered } >= asked.id
    }
  }

  /// Drops the connection, and stays away.
  func leave() {
    state.update {
      $0.isWanted = false
      $0.handler = nil
      $0.socket?.end()
      $0.socket = nil
    }
  }

  func comeBack() throws {
    state.update { $0.isWanted = true }
    Thread.detachNewThread { [self] in
      while state.update({ $0.isWanted }) {
        if let socket = try? Socket.connected(to: port), !converse(on: socket) { return }
        letPass(0.02)
      }
    }
    try settle()
  }

  /// Returns whether to connect again.
  private func converse(on socket: Socket) -> Bool {
    socket.write(hello.bytes + state.value.filters.flatMap { Self.subscription($0).bytes })
    guard
      state.update({
        $0.socket = $0.isWanted ? socket : nil
        return $0.isWanted
      })
    else {
      return false
    }
    var buffer: [UInt8] = []
    while let bytes = socket.read() {
      buffer += bytes
      for packet in Packet.take(from: &buffer) { handle(packet) }
    }
    return state.update {
      guard $0.socket === socket else { return false }
      $0.socket = nil
      return true
    }
  }

  private func handle(_ packet: Packet) {
    if packet.kind == .unsuback {
      let id = UInt16(packet.body[0]) << 8 | UInt16(packet.body[1])
      state.update { $0.lastPingAnswered = max($0.lastPingAnswered, id) }
    }
    guard let message = packet.message else { return }
    if message.qos == 1 {
      send(Packet(.puback, Array(packet.body.dropLast(message.payload.count).suffix(2))))
    }
    let handler = state.update {
      $0.received.append(message)
      return $0.handler
    }
    handler?(message)
  }

  /// Unlike a PINGREQ, an UNSUBSCRIBE has an id that its answer repeats.
  private func ping() -> UInt16 {
    let id = state.update {
      $0.lastPingSent += 1
      return $0.lastPingSent
    }
    send(Packet(.unsubscribe, flags: 2, [UInt8(id >> 8), UInt8(id & 0xFF)] + Packet.field("rig")))
    return id
  }

  private static func subscription(_ filter: String) -> Packet {
    Packet(.subscribe, flags: 2, [0xFF, 0xFF] + Packet.field(filter) + [1])
  }
}
