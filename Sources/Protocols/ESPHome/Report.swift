/// What a device sends.
package enum Report: Equatable, Sendable {
  case info(DeviceInfo)
  case entity(Entity)
  /// An entity of a kind that we do not use.
  case otherEntity(kind: String, name: String)
  case listEnded
  case state(Entity.ID, EntityState)
  case ping, pong
  /// It is about to hang up, as before a restart.
  case disconnect

  private static let otherKinds: [UInt64: String] = [
    14: "fan", 43: "camera", 46: "climate", 52: "select", 55: "siren", 58: "lock",
    63: "media player", 94: "alarm panel", 97: "text", 107: "event", 109: "valve", 116: "update",
  ]

  /// Nil for a message of a type that we do not use, whatever it holds.
  package init?(_ packet: Framing.Packet) throws(ProtocolFault) {
    func fields() throws(ProtocolFault) -> Protobuf {
      guard let fields = Protobuf(packet.body) else { throw .malformed }
      return fields
    }
    let kinds = Entity.Kind.allCases
    switch packet.type {
    case 4:
      guard try !fields().flag(1) else { throw .wantsPassword }
      return nil
    case 5: self = .disconnect
    case 7: self = .ping
    case 8: self = .pong
    case 10: self = .info(DeviceInfo(try fields()))
    case 19: self = .listEnded
    case let type:
      if let kind = kinds.first(where: { $0.layout.list.type == type }) {
        self = .entity(Entity(kind, try fields()))
      } else if let kind = kinds.first(where: { $0.layout.state?.type == type }) {
        let fields = try fields()
        let device = fields.number(kind.layout.state?.device ?? 0)
        self = .state(
          Entity.ID(kind: kind, key: fields.number(1), device: device), EntityState(kind, fields))
      } else if let kind = Self.otherKinds[type], let fields = Protobuf(packet.body) {
        self = .otherEntity(kind: kind, name: fields.text(3))
      } else {
        return nil
      }
    }
  }
}

extension DeviceInfo {
  fileprivate init(_ fields: Protobuf) {
    name = fields.text(2)
    macAddress = fields.text(3)
    version = fields.text(4)
    project = fields.text(8)
    friendlyName = fields.text(13)
    for device in fields.messages(20) { subDevices[device.number(1)] = device.text(2) }
  }
}

extension Entity {
  fileprivate init(_ kind: Kind, _ fields: Protobuf) {
    let layout = kind.layout.list
    id = ID(kind: kind, key: fields.number(2), device: fields.number(layout.device))
    name = fields.text(3)
    deviceClass = fields.text(layout.deviceClass)
    var flags: [(field: UInt64, trait: Traits)] = [(layout.disabled, .disabledByDefault)]
    if kind == .cover { flags += [(5, .assumesState), (6, .position), (12, .stop)] }
    traits = Traits(flags.filter { fields.flag($0.field) }.map(\.trait))
    guard kind == .sensor else { return }
    unit = fields.text(6)
    decimals = min(max(Int(Int32(bitPattern: fields.number(7))), 0), 9)
  }
}

extension EntityState {
  fileprivate init(_ kind: Entity.Kind, _ fields: Protobuf) {
    self =
      switch kind {
      case .cover: .cover(position: fields.float(3), Operation(rawValue: fields.number(5)))
      case .binarySensor: fields.flag(3) ? .missing : .isOn(fields.flag(2))
      case .switch: fields.flag(4) ? .missing : .isOn(fields.flag(2))
      case .light: .isOn(fields.flag(2))
      case .sensor, .number: fields.flag(3) ? .missing : .number(fields.float(2))
      case .textSensor: fields.flag(3) ? .missing : .text(fields.text(2))
      case .button: .missing
      }
  }
}
