import Tinkerforge

/// The events must not depend on where the network split the bytes.
func exercise(_ bytes: [UInt8]) {
  var whole = Conversation()
  _ = whole.make(.serverNonce)
  var pieces = whole
  let events = whole.receive(bytes)
  let cut = min(Int(bytes.last ?? 0), bytes.count)
  precondition(
    pieces.receive(Array(bytes[..<cut])) + pieces.receive(Array(bytes[cut...])) == events)
  for case .announced(let bricklet) in events {
    _ = (bricklet.modelName, bricklet.uid.description, bricklet.pulse(channel: 3, for: 1))
    _ = bricklet.isHigh(channel: 3, in: bytes.suffix(cut % 4))
  }
  guard let uid = BrickletUID(bytes.text) else { return }
  precondition(BrickletUID(uid.description) == uid)
  _ = Bricklet(uid: uid, identity: bytes)
}
