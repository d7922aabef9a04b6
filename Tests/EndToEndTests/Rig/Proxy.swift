import Foundation

/// The network between the product and a server on loopback, with its faults.
final class Proxy: Sendable {
  enum Direction { case toServer, toClient }

  enum Verdict {
    case pass, drop, cut
    /// Lets those behind it go first.
    case late(by: Double)
  }

  typealias Rule = @Sendable (Packet, Direction) -> Verdict

  private struct State {
    var links: [(client: Socket, server: Socket)] = []
    var isFrozen = false
    var isRefusing = false
    var delay: Double = 0
    var rule: Rule?
    var filler: Socket?
  }

  let port: Int
  private let target: Int
  private let listener: Socket
  private let state = Shared(State())

  /// While it is `stalled`, a TCP connect stays pending, as it does for a moment on any real
  /// network and never on loopback. `admit` ends that.
  init(to target: Int, stalled: Bool = false) throws {
    self.target = target
    listener = try Socket.reserved()
    port = listener.port
    try Scene.atEnd {
      self.refuse()
      self.thaw()
    }
    guard stalled else {
      admit()
      return
    }
    listener.listen(backlog: 0)
    let filler = try Socket.connected(to: port)
    state.update { $0.filler = filler }
  }

  var url: String { "mqtt://127.0.0.1:\(port)" }

  /// How many connections have been let through.
  var connections: Int { state.value.links.count }

  func admit() {
    state.update { $0.filler = nil }
    listener.listen()
    listener.accept { self.serve($0) }
  }

  /// Ends the connections that are open. New ones work.
  func cut() {
    for link in state.value.links {
      link.client.end()
      link.server.end()
    }
  }

  /// Cuts, and hangs up on new connections until `restore`.
  func refuse() {
    state.update { $0.isRefusing = true }
    cut()
  }

  func restore() { state.update { $0.isRefusing = false } }

  /// Holds all data back until `thaw`. The connections stay open.
  func freeze() { state.update { $0.isFrozen = true } }

  func thaw() { state.update { $0.isFrozen = false } }

  /// Holds each piece of data back for `seconds`, both ways.
  func delay(by seconds: Double) { state.update { $0.delay = seconds } }

  /// Loses what clients send on the open connections, so that their kernel keeps trying.
  func setLosingPackets(_ isLosing: Bool) {
    for link in state.value.links { link.client.setLosingPackets(isLosing) }
  }

  /// Has `rule` judge each MQTT packet, on the proxy's threads. Not for TLS.
  func intercept(_ rule: Rule?) { state.update { $0.rule = rule } }

  private func serve(_ client: Socket) {
    guard !state.value.isRefusing, let server = try? Socket.connected(to: target) else { return }
    state.update { $0.links.append((client, server)) }
    Thread.detachNewThread { self.carry(from: server, to: client, .toClient) }
    carry(from: client, to: server, .toServer)
  }

  private func carry(from source: Socket, to destination: Socket, _ direction: Direction) {
    defer { destination.end() }
    var buffer: [UInt8] = []
    while let bytes = source.read() {
      letPass(state.value.delay)
      while state.value.isFrozen { letPass(0.01) }
      buffer += bytes
      guard let rule = state.value.rule else {
        destination.write(buffer)
        buffer = []
        continue
      }
      for packet in Packet.take(from: &buffer) {
        switch rule(packet, direction) {
        case .pass: destination.write(packet.bytes)
        case .drop: continue
        case .late(let seconds):
          Thread.detachNewThread {
            letPass(seconds)
            destination.write(packet.bytes)
          }
        case .cut: return source.end()
        }
      }
    }
  }
}
