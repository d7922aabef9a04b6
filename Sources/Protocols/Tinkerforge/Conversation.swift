/// One connection to brickd, as bytes: it numbers calls, and pairs them with their replies.
package struct Conversation: Sendable {
  /// The header fields that match a reply to its call.
  package struct Ticket: Hashable, Sendable {
    let uid: BrickletUID
    let function: UInt8
    let sequence: UInt8
  }

  /// Why a device did not carry out a call.
  package enum Refusal: UInt8, Error, Sendable {
    case invalidParameter = 1
    case notSupported, unknown
  }

  package enum Incoming: Equatable, Sendable {
    case reply(Ticket, Result<[UInt8], Refusal>)
    case announced(Bricklet)
    /// The device was unplugged, or its Brick was.
    case left(BrickletUID)
    /// The bytes are not this protocol. Packets have no marker, so nothing more can be read.
    case garbled
  }

  private static let packetLengths: ClosedRange<Int> = 8...80
  private static let announcement: UInt8 = 253

  private var lastSequence: UInt8
  private var awaited: Set<Ticket> = []
  private var unread: [UInt8] = []
  private var isGarbled: Bool = false

  /// The default numbers the first call 2, as Tinkerforge's own client does.
  package init(lastSequence: UInt8 = 1) { self.lastSequence = lastSequence }

  package mutating func make(_ call: Call) -> (ticket: Ticket, bytes: [UInt8]) {
    lastSequence = lastSequence % 15 + 1
    let ticket = Ticket(uid: call.uid, function: call.function, sequence: lastSequence)
    if call != .enumerate { awaited.insert(ticket) }
    return (ticket, call.packet(sequence: lastSequence))
  }

  /// Buffers bytes until they form packets. Replies to other clients' calls are dropped.
  package mutating func receive(_ bytes: [UInt8]) -> [Incoming] {
    guard !isGarbled else { return [] }
    var rest = (unread + bytes)[...]
    var events: [Incoming] = []
    while rest.count > 4 {
      let length = Int(rest[rest.startIndex + 4])
      guard Self.packetLengths.contains(length) else {
        isGarbled = true
        return events + [.garbled]
      }
      guard rest.count >= length else { break }
      if let event = event(for: Array(rest.prefix(length))) { events.append(event) }
      rest = rest.dropFirst(length)
    }
    unread = Array(rest)
    return events
  }

  private mutating func event(for packet: [UInt8]) -> Incoming? {
    let uid = BrickletUID(number: UInt32(bytes: packet[..<4]))
    let ticket = Ticket(uid: uid, function: packet[5], sequence: packet[6] >> 4)
    let payload = Array(packet[8...])
    if awaited.remove(ticket) != nil {
      return .reply(
        ticket, Refusal(rawValue: packet[7] >> 6).map { .failure($0) } ?? .success(payload))
    }
    guard ticket.sequence == 0, ticket.function == Self.announcement, payload.count == 26
    else { return nil }
    if payload.last == 2 { return .left(uid) }
    return Bricklet(uid: uid, identity: payload.dropLast()).map(Incoming.announced)
  }
}
