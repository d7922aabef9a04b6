/// What we send to a device. A command has no reply.
package enum Request: Equatable, Sendable {
  case hello(client: String)
  /// Old firmware needs it, and new firmware does not answer it.
  case logIn
  case deviceInfo, listEntities
  /// The device sends every state, and then each change. Asking again sends them all again.
  case subscribe
  case ping, pong
  case disconnect, confirmDisconnect
  /// From 0, closed, to 1. Open and close are its two ends.
  case move(Entity.ID, to: Float)
  case stop(Entity.ID)
  /// For a switch or a light.
  case turn(Entity.ID, on: Bool)
  case press(Entity.ID)

  package var packet: Framing.Packet {
    func packet(_ type: UInt64, _ fields: [UInt8]...) -> Framing.Packet {
      Framing.Packet(type: type, body: ArraySlice(fields.joined()))
    }
    func number(_ field: UInt64, _ value: UInt32) -> [UInt8] {
      Protobuf.field(field, number: value)
    }
    func key(_ id: Entity.ID) -> [UInt8] { Protobuf.field(1, fixed: id.key) }
    return switch self {
    case .hello(let client): packet(1, Protobuf.field(1, text: client), number(2, 1), number(3, 14))
    case .logIn: packet(3)
    case .disconnect: packet(5)
    case .confirmDisconnect: packet(6)
    case .ping: packet(7)
    case .pong: packet(8)
    case .deviceInfo: packet(9)
    case .listEntities: packet(11)
    case .subscribe: packet(20)
    case .move(let id, let position):
      packet(
        30, key(id), number(4, 1), Protobuf.field(5, fixed: position.bitPattern),
        number(9, id.device))
    case .stop(let id): packet(30, key(id), number(8, 1), number(9, id.device))
    case .turn(let id, let isOn) where id.kind == .light:
      packet(32, key(id), number(2, 1), number(3, isOn ? 1 : 0), number(28, id.device))
    case .turn(let id, let isOn): packet(33, key(id), number(2, isOn ? 1 : 0), number(3, id.device))
    case .press(let id): packet(62, key(id), number(2, id.device))
    }
  }
}
