import TextKit

/// The firmware of one of the six Bricklets that a door can use, with channel 0 wired to a door.
package final class SimulatedBricklet {
  /// The raw value is Tinkerforge's device identifier.
  package enum Kind: Int, CaseIterable, Sendable {
    case relay = 225
    case relay2 = 2102
    case digitalIn = 223
    case digitalIn2 = 2100
    case io = 29
    case io2 = 2111
  }

  /// The raw value is the last byte of a reply's header.
  enum Fault: UInt8, Error {
    case invalidParameter = 0x40
    case notSupported = 0x80
  }

  package let uid: String
  package let kind: Kind
  /// Every `set_monoflop` that closed a channel.
  package private(set) var pulses: [(channel: Int, milliseconds: Int)] = []
  package var pulsed: (_ channel: Int, _ milliseconds: Int) -> Void = { _, _ in }
  let motor: DoorMotor
  var timeline: (any Timeline)?
  var callBack: (_ function: UInt8, _ payload: [UInt8]) -> Void = { _, _ in }

  private var closedChannels: Int = 0
  private var monoflops: [Int: (milliseconds: Int, due: Seconds)] = [:]
  private var reportsChanges: Bool = false
  private var lastInputs: Int?

  package init(_ kind: Kind, uid: String, wiredTo motor: DoorMotor) {
    self.kind = kind
    self.uid = uid
    self.motor = motor
  }

  var address: [UInt8] {
    let alphabet = Array("123456789abcdefghijkmnopqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ")
    return Self.bytes(uid.reduce(0) { $0 &* 58 &+ (alphabet.firstIndex(of: $1) ?? 0) }, 4)
  }

  var identity: [UInt8] {
    let field = { (text: String) in Array((Array(text.utf8) + repeatElement(0, count: 8)).prefix(8))
    }
    let positionAndVersions: [UInt8] = [UInt8(ascii: "a"), 1, 0, 0, 2, 0, 3]
    return field(uid) + field("6wVE7W") + positionAndVersions + Self.bytes(kind.rawValue, 2)
  }

  func call(_ function: UInt8, _ arguments: [UInt8]) throws(Fault) -> [UInt8] {
    let number = { (range: Range<Int>) in
      arguments[range].reversed().reduce(0) { $0 << 8 | Int($1) }
    }
    switch (kind, function, arguments.count) {
    case (_, 255, 0): return identity
    case (.relay, 2, 0): return Self.bytes(closedChannels, 2)
    case (.relay2, 2, 0): return Self.bytes(closedChannels, 1)
    case (.digitalIn, 1, 0): return Self.bytes(inputs, 2)
    case (.digitalIn2, 1, 0), (.io, 2, 0), (.io2, 2, 0): return Self.bytes(inputs, 1)
    case (.relay, 3, 8):
      for channel in 0..<4 where number(0..<2) >> channel & 1 == 1 {
        startMonoflop(channel, closed: number(2..<4) >> channel & 1 == 1, for: number(4..<8))
      }
    case (.relay2, 3, 6):
      guard arguments[0] < 4 else { throw .invalidParameter }
      startMonoflop(number(0..<1), closed: arguments[1] != 0, for: number(2..<6))
    case (.relay, 4, 1), (.relay2, 4, 1): return monoflopState(number(0..<1))
    case (.digitalIn, 7, 2), (.io, 7, 1): reportChanges(arguments[0] & 1 == 1)
    case (.digitalIn2, 2, 6), (.io2, 6, 6):
      if arguments[0] == 0 { reportChanges(number(1..<5) > 0) }
    default: throw .notSupported
    }
    return []
  }

  func doorMoved() {
    guard reportsChanges, inputs != lastInputs else { return }
    lastInputs = inputs
    let levels = UInt8(inputs)
    switch kind {
    case .digitalIn: callBack(9, [1, 0, levels, 0])
    case .digitalIn2: callBack(11, [0, 1, levels & 1])
    case .io: callBack(9, [1, levels])
    case .io2: callBack(17, [0, 1, levels & 1])
    case .relay, .relay2: break
    }
  }

  /// The reed feeds a voltage to a Digital In, and pulls an IO-4's pin to ground.
  private var inputs: Int {
    let reed = motor.isShut ? 1 : 0
    return kind == .io || kind == .io2 ? 0b1111 ^ reed : reed
  }

  private func reportChanges(_ isWanted: Bool) { (reportsChanges, lastInputs) = (isWanted, inputs) }

  private func startMonoflop(_ channel: Int, closed: Bool, for milliseconds: Int) {
    if closed {
      pulses.append((channel, milliseconds))
      pulsed(channel, milliseconds)
    }
    set(channel, closed: closed)
    // The first version never ends a monoflop of no length.
    guard milliseconds > 0 || kind == .relay2, let timeline else { return }
    let due = timeline.now + Seconds(milliseconds) / 1000
    monoflops[channel] = (milliseconds, due)
    timeline.after(Seconds(milliseconds) / 1000) { [self] in
      guard monoflops[channel]?.due == due else { return }
      set(channel, closed: !closed)
      let level: UInt8 = closed ? 0 : 1
      callBack(
        8, kind == .relay ? [1 << channel, 0, level << channel, 0] : [UInt8(channel), level])
    }
  }

  private func monoflopState(_ channel: Int) -> [UInt8] {
    let monoflop = monoflops[channel] ?? (0, 0)
    let remaining = max(0, monoflop.due - (timeline?.now ?? 0))
    return Self.bytes(closedChannels >> channel & 1, kind == .relay ? 2 : 1)
      + Self.bytes(monoflop.milliseconds, 4) + Self.bytes(Int((remaining * 1000).rounded()), 4)
  }

  private func set(_ channel: Int, closed: Bool) {
    let isPress = channel == 0 && closed && closedChannels & 1 == 0
    closedChannels = closed ? closedChannels | 1 << channel : closedChannels & ~(1 << channel)
    if isPress { motor.press() }
  }

  private static func bytes(_ number: Int, _ count: Int) -> [UInt8] {
    (0..<count).map { UInt8(truncatingIfNeeded: number >> (8 * $0)) }
  }
}
