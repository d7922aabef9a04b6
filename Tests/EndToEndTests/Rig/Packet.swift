/// An MQTT packet. The rig frames its own, so that it shares no fault with the product.
struct Packet: Equatable, Sendable {
  enum Kind: UInt8 {
    case connect = 1
    case connack, publish, puback, pubrec, pubrel, pubcomp, subscribe, suback, unsubscribe
    case unsuback, pingreq, pingresp, disconnect
  }

  let header: UInt8
  let body: [UInt8]

  var kind: Kind? { Kind(rawValue: header >> 4) }

  var bytes: [UInt8] {
    var bytes = [header]
    var length = body.count
    repeat {
      bytes.append(UInt8(length & 0x7F) | (length > 0x7F ? 0x80 : 0))
      length >>= 7
    } while length > 0
    return bytes + body
  }

  /// What a PUBLISH of MQTT 3.1.1 carries.
  var message: Message? {
    guard kind == .publish, body.count >= 2 else { return nil }
    let end = 2 + Int(body[0]) << 8 + Int(body[1])
    let qos = Int(header >> 1 & 3)
    return Message(
      topic: String(decoding: body.prefix(end).dropFirst(2), as: UTF8.self),
      payload: Array(body.dropFirst(qos == 0 ? end : end + 2)), isRetained: header & 1 == 1,
      qos: qos)
  }

  /// The filters of a SUBSCRIBE of MQTT 3.1.1.
  var filters: [String] {
    var (filters, rest) = ([String](), body.dropFirst(2))
    while kind == .subscribe, rest.count > 2 {
      let length = Int(rest[rest.startIndex]) << 8 + Int(rest[rest.startIndex + 1])
      filters.append(String(decoding: rest.dropFirst(2).prefix(length), as: UTF8.self))
      rest = rest.dropFirst(length + 3)
    }
    return filters
  }

  /// Text with its length in front.
  static func field(_ text: String) -> [UInt8] {
    [UInt8(text.utf8.count >> 8), UInt8(text.utf8.count & 0xFF)] + text.utf8
  }

  /// Removes the packets that are complete from the front of `buffer`.
  static func take(from buffer: inout [UInt8]) -> [Packet] {
    var packets: [Packet] = []
    var rest = buffer[...]
    while let header = rest.first,
      let lastDigit = rest.dropFirst().prefix(4).firstIndex(where: { $0 < 0x80 })
    {
      let digits = rest[(rest.startIndex + 1)...lastDigit]
      let end = lastDigit + 1 + digits.reversed().reduce(0) { $0 << 7 | Int($1 & 0x7F) }
      guard end <= rest.endIndex else { break }
      packets.append(Packet(header: header, body: Array(rest[(lastDigit + 1)..<end])))
      rest = rest[end...]
    }
    buffer.removeFirst(buffer.count - rest.count)
    return packets
  }
}

extension Packet {
  init(_ kind: Kind, flags: UInt8 = 0, _ body: [UInt8] = []) {
    self.init(header: kind.rawValue << 4 | flags, body: body)
  }

  /// A PUBLISH at QoS 0.
  init(topic: String, payload: [UInt8], retain: Bool = false) {
    self.init(.publish, flags: retain ? 1 : 0, Self.field(topic) + payload)
  }
}

struct Message: Equatable, Sendable {
  let topic: String
  let payload: [UInt8]
  let isRetained: Bool
  let qos: Int

  var text: String { String(decoding: payload, as: UTF8.self) }
}
